import type { Read, Receipt, Resources, WriteOptions, WriteRoute } from '../source/resources';
import type { Part, Parts } from './Parts';

export interface Upload {
  resources: Resources;
  route: WriteRoute;
  parts: Parts;
  options: WriteOptions;
}

export interface Progress {
  storing: boolean;
  /** From 0 to 1. */
  done: number;
}

/** What a whole file came to. */
export interface Outcome {
  stored: number;
  /** What was not stored, by reason. */
  left: Record<string, number>;
  datapoints: string[];
  /** The first and the last reading's times. */
  span?: { from: number; to: number };
}

/** Shows how the file's first part would be read. */
export function preview(upload: Upload): Promise<Receipt> {
  return send(upload, upload.parts.from(0), {}, true);
}

/** Checks every part before it stores any, so that a bad line stores nothing, however large the file. */
export async function store(
  upload: Upload,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void
): Promise<Outcome> {
  const { parts } = upload;
  const { plan, read, outcome } = await check(upload, signal, onProgress);
  for (const part of plan) {
    onProgress({ storing: true, done: part.first / parts.count });
    try {
      signal.throwIfAborted();
      const receipt = await send(upload, part, read, false);
      outcome.stored += receipt.stored;
      for (const [reason, count] of Object.entries(leftOut(receipt))) {
        outcome.left[reason] = (outcome.left[reason] ?? 0) + count;
      }
    } catch (cause) {
      const kept = `${outcome.stored.toLocaleString()} ${upload.route} were stored, from before line ${parts.lineOf(part.first).toLocaleString()}.`;
      const why = signal.aborted ? 'The import was stopped' : (cause as Error).message;
      throw new Error(`${why}. ${part.first > 0 ? kept : ''} Importing the file again stores nothing twice.`, {
        cause,
      });
    }
  }
  return outcome;
}

async function check(upload: Upload, signal: AbortSignal, onProgress: (progress: Progress) => void) {
  const { parts } = upload;
  const plan: Part[] = [];
  const outcome: Outcome = { stored: 0, left: {}, datapoints: [] };
  let read: Read = {};
  for (let next = 0; next < parts.count;) {
    onProgress({ storing: false, done: next / parts.count });
    let part = parts.from(next);
    const receipt = await send(upload, part, read, true);
    if (signal.aborted) {
      throw new Error('The import was stopped, and nothing was stored.');
    }
    // What one part settles holds for all the others.
    read = { ...receipt.read, ...read };
    if (receipt.unfinished && part.last < parts.count) {
      part = parts.without(receipt.unfinished, part);
    }
    for (const { datapoint, from, to } of receipt.preview ?? []) {
      const { span = { from: Infinity, to: -Infinity } } = outcome;
      outcome.span = { from: Math.min(span.from, Date.parse(from)), to: Math.max(span.to, Date.parse(to)) };
      outcome.datapoints = [...new Set([...outcome.datapoints, datapoint])];
    }
    plan.push(part);
    next = part.last;
  }
  return { plan, read, outcome };
}

async function send(
  { resources, route, parts, options }: Upload,
  part: Part,
  read: Read,
  dryRun: boolean
): Promise<Receipt> {
  const chosen = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  // The text has been decoded already, and goes as UTF-8.
  const parameters = { ...read, ...chosen, charset: undefined, dryRun };
  const headerLine = Number(read.header ?? 0);
  try {
    return await resources.write(route, parameters, parts.body(part, headerLine));
  } catch (cause) {
    throw new Error(parts.explain(cause, part, headerLine), { cause });
  }
}

/** The counts of what a receipt did not store, by reason, without the zeros. */
export function leftOut({ empty, replaced, expired, filtered, skipped }: Receipt): Record<string, number> {
  const named = (kind: string, counts?: Record<string, number> | null) =>
    Object.entries(counts ?? {}).map(([reason, count]) => [`${kind} (${reason})`, count] as const);
  const counts = [
    ['empty', empty ?? 0],
    ['replaced by a later row', replaced ?? 0],
    ['past the retention', expired ?? 0],
    ...named('filtered', filtered),
    ...named('skipped', skipped),
  ] as const;
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

export function spellCounts(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([reason, count]) => `${count.toLocaleString()} ${reason}`)
    .join(', ');
}
