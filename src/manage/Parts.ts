import { type Records, recordsOf } from './records';

const maxBodyBytes = 8 << 20;
// A character takes up to three bytes, which leaves room for a header.
const usualLength = 2 << 20;
const leastLength = 16 << 10;
const rowsBesideCut = 5;
const sampleRuns = 20;

/** A run of a file's records, from the first up to but not including the last. */
export interface Part {
  first: number;
  last: number;
}

/** Cuts a file's text into bodies that the back end takes. */
export class Parts {
  private readonly records: Records;
  private longest: number;

  constructor(
    private readonly text: string,
    readonly format: string
  ) {
    const records = recordsOf(text, format);
    this.records = records.ends.length > 0 ? records : { start: 0, ends: [text.length] };
    // A file that fits goes whole, since the more the back end sees, the less it has to ask.
    this.longest = text.length <= maxBodyBytes && new Blob([text]).size <= maxBodyBytes ? Infinity : usualLength;
  }

  get count(): number {
    return this.records.ends.length;
  }

  /** The next part, which starts at this record. */
  from(first: number): Part {
    // The last two parts share what is left, since a footer or blank lines alone would be refused.
    const left = this.length({ first, last: this.count });
    const length = left > this.longest && left < 1.5 * this.longest ? 0.6 * left : this.longest;
    let last = first + 1;
    while (last < this.count && this.length({ first, last: last + 1 }) <= length) {
      last++;
    }
    return { first, last };
  }

  /** Makes all parts from now on at most half as long as this one, if that can help. */
  shrinkBelow(part: Part): boolean {
    const can = part.last - part.first > 1 && this.length(part) > leastLength;
    if (can) {
      this.longest = Math.min(this.longest, this.length(part) / 2);
    }
    return can;
  }

  /** A few rows on both sides of a cut. */
  around(cut: number): Part {
    return { first: Math.max(0, cut - rowsBesideCut), last: Math.min(this.count, cut + rowsBesideCut) };
  }

  /** Runs of records from all through the file, which together are about half as long as a part. */
  sample(): Part[] {
    const step = Math.ceil(this.count / sampleRuns);
    const rows = Math.min(step, Math.ceil(this.from(0).last / 2 / sampleRuns));
    const starts = Array.from({ length: Math.ceil(this.count / step) }, (_, i) => i * step);
    return starts.map((first) => ({ first, last: Math.min(this.count, first + rows) }));
  }

  /** The part without its last few rows, not counting blank ones. */
  without(rows: number, { first, last }: Part): Part {
    while (rows > 0 && last > first) {
      rows -= /[^\s,;|"]/.test(this.record(--last)) ? 1 : 0;
    }
    if (last === first) {
      throw new Error('The hour that a clock change repeats has more rows than one request can carry.');
    }
    return { first, last };
  }

  length({ first, last }: Part): number {
    return this.offset(last) - this.offset(first);
  }

  private record(index: number): string {
    return this.text.slice(this.offset(index), this.offset(index + 1));
  }

  /** A body of these runs of records, in order. The lines above firstRow, which hold the header, open it. */
  body(runs: Part[], firstRow: number): Blob {
    const first = runs[0]?.first ?? 0;
    const records = runs.map((run) => this.text.slice(this.offset(run.first), this.offset(run.last))).join('');
    const inList = first > 0 && this.records.start > 0;
    return new Blob([
      this.text.slice(0, this.openingLength(first, firstRow)),
      inList ? records.replace(/^(\s*),/, '$1') : records,
      this.text.slice(this.offset(this.count)),
    ]);
  }

  /** Where a part lies in the file. JSON goes by records, since all of them may be on one line. */
  spell({ first, last }: Part): string {
    const [unit, from, to] =
      this.format === 'json'
        ? ['Record', first + 1, last]
        : ['Line', this.lineAt(this.offset(first)), this.lineAt(this.offset(last) - 1)];
    return from >= to
      ? `${unit} ${from.toLocaleString()}`
      : `${unit}s ${from.toLocaleString()} to ${to.toLocaleString()}`;
  }

  /** A message about a part, with the lines and features that it names counted through the whole file. */
  renumber(message: string, { first }: Part, firstRow: number): string {
    const opening = this.lineAt(this.openingLength(first, firstRow));
    const skipped = this.lineAt(this.offset(first)) - opening;
    return message.replace(/"[^"]*"|\b(line|feature) (\d+)/g, (whole, what?: string, number?: string) => {
      const inOpening = what === 'line' && Number(number) < opening;
      return what && !inOpening ? `${what} ${Number(number) + (what === 'line' ? skipped : first)}` : whole;
    });
  }

  private offset(record: number): number {
    return this.records.ends[record - 1] ?? this.records.start;
  }

  private openingLength(first: number, firstRow: number): number {
    let rows = 0;
    while (this.format === 'csv' && rows < first && this.lineAt(this.offset(rows)) < firstRow) {
      rows++;
    }
    return this.offset(rows);
  }

  private lineAt(offset: number): number {
    let line = 1;
    for (const { 0: end, index } of this.text.matchAll(/\r\n?|\n/g)) {
      if (index + end.length > offset) {
        break;
      }
      line++;
    }
    return line;
  }
}
