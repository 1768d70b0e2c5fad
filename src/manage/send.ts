import { RequestError, statusOf } from '../source/RequestError';
import type { Read, Receipt, WriteOptions, WriteRoute } from '../source/resources';
import type { Part, Parts } from './Parts';

/** The limit that proxies most often have, less some room. */
const smallBody = 900_000;

export interface ImportOptions extends WriteOptions {
  /** Turns down the time that the back end proposes for features. */
  timeless?: boolean;
}

export interface Upload {
  route: WriteRoute;
  parts: Parts;
  options: ImportOptions;
  write: (parameters: WriteOptions, body: Blob) => Promise<Receipt>;
}

/** What holds for all of a file's parts. */
export interface Layout {
  read: Read;
  /** The line of the first row below the header. */
  firstRow: number;
}

export const unknownLayout: Layout = { read: {}, firstRow: 0 };

/** The user's choices outrank what was assumed. The text has been decoded already, and goes as UTF-8. */
export function parametersOf({ options }: Upload, read: Read): WriteOptions {
  const chosen = Object.entries(options).filter(([key, value]) => value !== undefined && key !== 'timeless');
  return { ...read, ...Object.fromEntries(chosen), charset: undefined };
}

export async function send(upload: Upload, part: Part, { read, firstRow }: Layout, dryRun: boolean): Promise<Receipt> {
  const { parts, write } = upload;
  try {
    return await write({ ...parametersOf(upload, read), dryRun }, parts.body([part], firstRow));
  } catch (cause) {
    throw cause instanceof RequestError
      ? new RequestError(parts.renumber(cause.message, part, firstRow), cause.status, { cause })
      : cause;
  }
}

/** Makes a dry run of the part that starts at a record, with ever smaller parts while its size is refused. */
export async function tryPart(upload: Upload, first: number, layout: Layout): Promise<[Part, Receipt]> {
  const { parts } = upload;
  for (;;) {
    const part = parts.from(first);
    try {
      return [part, await send(upload, part, layout, true)];
    } catch (error) {
      // A proxy may hang up on a large body, so that the browser never reads its 413.
      const tooLarge = statusOf(error) === 413 || (statusOf(error) === 0 && parts.length(part) > smallBody);
      if (!tooLarge || !parts.shrinkBelow(part)) {
        throw error;
      }
    }
  }
}
