import { statusOf } from '../source/RequestError';
import type { Read, Receipt } from '../source/resources';
import type { Part } from './Parts';
import { type Layout, parametersOf, send, tryPart, unknownLayout, type Upload } from './send';

/** A dry run of a file's first part. */
export interface Preview {
  receipt: Receipt;
  layout: Layout;
  /** The file has more parts. */
  partial: boolean;
}

export interface Span {
  from: number;
  to: number;
}

/** A file that has passed every check. */
export interface Plan {
  parts: Part[];
  layout: Layout;
  datapoints: string[];
  /** The columns that will not be read. */
  ignored: string[];
  /** The first and the last time in the file. */
  span?: Span;
  /** A datapoint's times in one part reach into its times in another. */
  overlaps: boolean;
  /** The features that the user could not see once they are stored. */
  hidden: number;
}

export async function preview(upload: Upload): Promise<Preview> {
  const start = async (read: Read): Promise<Preview> => {
    const [part, receipt] = await tryPart(upload, 0, { ...unknownLayout, read });
    const { time } = receipt.suggested ?? {};
    if (time && !read.time && !upload.options.time && !upload.options.timeless) {
      return start({ ...read, time });
    }
    const firstRow = receipt.firstRow ?? Number(receipt.read?.header ?? 0) + 1;
    const layout = { read: { ...read, ...receipt.read }, firstRow };
    return { receipt, layout, partial: part.last < upload.parts.count };
  };
  try {
    return await start({});
  } catch (error) {
    const spelling = statusOf(error) === 400 && (await spellingOfWhole(upload));
    if (!spelling) {
      throw error;
    }
    return start(spelling);
  }
}

/** What later rows may settle, where the first part leaves it open: 01/02 is told by a 13/02 further down. */
async function spellingOfWhole(upload: Upload): Promise<Read | undefined> {
  const { parts } = upload;
  if (parts.format !== 'csv' || parts.from(0).last === parts.count) {
    return undefined;
  }
  try {
    const { dateOrder, decimal } = (await trySample(upload, parts.sample(), unknownLayout)).read ?? {};
    return { dateOrder, decimal };
  } catch {
    return undefined; // the first part's own refusal names a true line
  }
}

/** Reads times as UTC, since a few rows' order could not place an hour that a clock change repeats. */
function trySample(upload: Upload, runs: Part[], { read, firstRow }: Layout): Promise<Receipt> {
  const parameters = { ...parametersOf(upload, read), timezone: 'UTC', dryRun: true };
  return upload.write(
    upload.route === 'readings' ? { ...parameters, allowFuture: true } : parameters,
    upload.parts.body(runs, firstRow)
  );
}

/** Checks every part, and then the file as a whole, so that a fault stores nothing however large the file. */
export async function check(upload: Upload, onProgress: (done: number) => void): Promise<Plan> {
  const first = await preview(upload);
  const checked = first.partial
    ? await checkParts(upload, 0, first.layout, onProgress, first.receipt.blank)
    : { parts: [{ first: 0, last: upload.parts.count }], receipts: [first.receipt], layout: first.layout };
  const { parts, layout, receipts } = checked;
  if (upload.route === 'readings' && upload.parts.format === 'csv') {
    // One sensor's rows may end, and another's begin, just where the file is cut.
    for (const { first: cut } of parts.slice(1)) {
      await trySample(upload, [upload.parts.around(cut)], layout);
    }
  }
  return { parts, layout, ...summaryOf(receipts) };
}

/** Checks the parts from a record on. Blank columns are those that have had no value yet. */
export async function checkParts(
  upload: Upload,
  start: number,
  layout: Layout,
  onProgress: (done: number) => void,
  blank: string[] = []
): Promise<{ parts: Part[]; receipts: Receipt[]; layout: Layout }> {
  const { count } = upload.parts;
  const [parts, receipts]: [Part[], Receipt[]] = [[], []];
  for (let next = start; next < count;) {
    onProgress(next / count);
    let [part, receipt] = await tryPart(upload, next, layout);
    if (receipt.unfinished && part.last < count) {
      part = upload.parts.without(receipt.unfinished, part);
      receipt = await send(upload, part, layout, true);
    }
    const filled = blank.filter((column) => !receipt.blank?.includes(column));
    blank = blank.filter((column) => !filled.includes(column));
    const added = await valueColumnsAmong(filled, upload, part, layout);
    if (added.length > 0) {
      // One more column can change the names of the others, so the check starts again.
      const value = [...(layout.read.value ?? []), ...added];
      return checkParts(upload, start, { ...layout, read: { ...layout.read, value } }, onProgress, blank);
    }
    // What one part settles holds for all the others.
    layout = { ...layout, read: { ...receipt.read, ...layout.read } };
    parts.push(part);
    receipts.push(receipt);
    next = part.last;
  }
  return { parts, receipts, layout };
}

async function valueColumnsAmong(columns: string[], upload: Upload, part: Part, layout: Layout): Promise<string[]> {
  if (columns.length === 0 || upload.options.value) {
    return [];
  }
  const { read } = await send(upload, part, { ...layout, read: { ...layout.read, value: undefined } }, true);
  return columns.filter((column) => read?.value?.includes(column));
}

function summaryOf(receipts: Receipt[]): Omit<Plan, 'parts' | 'layout'> {
  const spans = new Map<string, Span>();
  let overlaps = false;
  let whole: Span | undefined;
  for (const { preview = [], from, to } of receipts) {
    whole = from && to ? joined(whole, from, to) : whole;
    for (const entry of preview.filter((entry) => 'datapoint' in entry)) {
      const before = spans.get(entry.datapoint);
      overlaps ||= before !== undefined && Date.parse(entry.from) <= before.to && Date.parse(entry.to) >= before.from;
      spans.set(entry.datapoint, joined(before, entry.from, entry.to));
      whole = joined(whole, entry.from, entry.to);
    }
  }
  return {
    datapoints: [...spans.keys()],
    ignored: receipts[0]?.ignored ?? [],
    span: whole,
    overlaps,
    hidden: receipts.reduce((sum, { hidden = 0 }) => sum + hidden, 0),
  };
}

function joined(span: Span | undefined, from: string, to: string): Span {
  return {
    from: Math.min(span?.from ?? Infinity, Date.parse(from)),
    to: Math.max(span?.to ?? -Infinity, Date.parse(to)),
  };
}
