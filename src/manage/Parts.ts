import { messageOf } from '../source/resources';
import { type Records, recordsOf } from './records';

const maxFileBytes = 256 << 20;
const maxBodyBytes = 8 << 20;
const maxBodyRecords = 250_000; // the back end's limit for features
// A character takes up to three bytes, which leaves room for a header.
const partLength = 2 << 20;

/** A run of a file's records, from the first up to but not including the last. */
export interface Part {
  first: number;
  last: number;
}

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

/** Cuts a file's text into bodies that the back end takes. */
export class Parts {
  private readonly records: Records;

  constructor(
    private readonly text: string,
    private readonly format: string
  ) {
    // A file that fits goes whole, since the more the back end sees, the less it has to ask.
    const records = recordsOf(text, format);
    const fits = new Blob([text]).size <= maxBodyBytes && records.ends.length <= maxBodyRecords;
    this.records = fits || records.ends.length === 0 ? { start: 0, ends: [text.length] } : records;
  }

  get count(): number {
    return this.records.ends.length;
  }

  /** The largest part that starts at this record. */
  from(first: number): Part {
    let last = first + 1;
    while (last < this.count && this.offset(last + 1) - this.offset(first) <= partLength) {
      last++;
    }
    return { first, last };
  }

  /** The part without its last few rows, not counting blank ones. */
  without(rows: number, { first, last }: Part): Part {
    while (rows > 0 && last > first) {
      rows -= /[^\s,;|"]/.test(this.text.slice(this.offset(last - 1), this.offset(last--))) ? 1 : 0;
    }
    if (last === first) {
      throw new Error('The hour that a clock change repeats has more rows than one request can carry.');
    }
    return { first, last };
  }

  body({ first, last }: Part, headerLine: number): Blob {
    const records = this.text.slice(this.offset(first), this.offset(last));
    const opening = this.text.slice(0, this.openingLength(first, headerLine));
    const inList = first > 0 && this.records.start > 0;
    return new Blob([
      opening,
      inList ? records.replace(/^(\s*),/, '$1') : records,
      this.text.slice(this.offset(this.count)),
    ]);
  }

  /** The line on which a record starts. */
  lineOf(record: number): number {
    return this.lineAt(this.offset(record));
  }

  /** The message of an error about a part, with the lines and features that it names counted through the whole file. */
  explain(error: unknown, { first }: Part, headerLine: number): string {
    const skipped = this.lineOf(first) - this.lineAt(this.openingLength(first, headerLine));
    return messageOf(error).replace(/"[^"]*"|\b(line|feature) (\d+)/g, (whole, what?: string, number?: string) =>
      what ? `${what} ${Number(number) + (what === 'line' ? skipped : first)}` : whole
    );
  }

  private offset(record: number): number {
    return this.records.ends[record - 1] ?? this.records.start;
  }

  private openingLength(first: number, headerLine: number): number {
    let rows = 0;
    while (this.format === 'csv' && rows < first && this.lineOf(rows) <= headerLine) {
      rows++;
    }
    return this.offset(rows);
  }

  private lineAt(offset: number): number {
    let line = 1;
    for (const { index } of this.text.matchAll(/\r\n?|\n/g)) {
      if (index >= offset) {
        break;
      }
      line++;
    }
    return line;
  }
}
