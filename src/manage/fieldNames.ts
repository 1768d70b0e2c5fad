/** The labels of a dialog's fields, by the parameter or JSON key that each sets. */
export type Labels = Record<string, string>;

/** Words after which a plain word such as "time" is the name of a parameter. */
const introduces = /\b(with|add|give|use|set|or|and)\s$/;

/** Rewrites a refusal of the back end, which names parameters and JSON keys, so that it names the fields on screen. */
export function withFieldNames(message: string, labels: Labels): string {
  const keys = Object.keys(labels).join('|') || '(?!)';
  const pattern = new RegExp(`"(?:[^"\\\\]|\\\\.)*"|(&?)\\b(${keys})\\b(?:=([^\\s,;&]*))?`, 'g');
  let lastNamed = -1;
  const named = message.replace(pattern, (whole, and?: string, key?: string, value?: string, at: number = 0) => {
    const [before, after] = [message.slice(0, at), message.slice(at + whole.length)];
    const inList = /\b(or|and)\s$/.test(before);
    const isParameter =
      key !== undefined &&
      (value !== undefined ||
        /[A-Z]/.test(key) ||
        /^ \(-?\d/.test(after) ||
        (/(^|: )$/.test(before) && /^(:| is | cannot | must | and )/.test(after)) ||
        (introduces.test(before) && (!inList || /^,? (or|and) $/.test(message.slice(lastNamed, at)))));
    if (!isParameter) {
      return whole;
    }
    lastNamed = at + whole.length;
    const setting = value === undefined || value === '…' ? '' : ` = ${value === 'true' ? 'on' : value}`;
    return `${and ? ' and ' : ''}“${labels[key]}”${setting}`;
  });
  return named.replace(/\badd “/g, 'set “').replace(/(“[^”]+”) and \1/g, '$1');
}
