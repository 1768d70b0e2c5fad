const maxFileBytes = 256 << 20;

/** Reads a file as the back end would: by its byte order mark, else by the character set. */
export function readText(file: File, charset = 'utf-8'): Promise<string> {
  return new Promise((resolve, reject) => {
    if (file.size > maxFileBytes) {
      throw new Error(`The file is over ${maxFileBytes >> 20} MiB. Split it into smaller ones.`);
    }
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`The file could not be opened: ${reader.error?.message}`));
    reader.readAsText(file, charset);
  });
}
