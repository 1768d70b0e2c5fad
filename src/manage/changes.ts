import { statusOf } from '../source/RequestError';
import type { Changes, Resources } from '../source/resources';
import type { Ask } from './saving';

/** The fields in which a draft differs from what is saved. One that was cleared is there, as undefined. */
export function editsOf<T extends object>(saved: Partial<T> | undefined, draft: T): Partial<T> {
  const differs = ([key, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(saved?.[key as keyof T]);
  return Object.fromEntries(Object.entries(draft).filter(differs)) as Partial<T>;
}

/** Sends edits, after asking about those that hide something from the user. Null clears a field. */
export async function saveEdits(
  resources: Pick<Resources, 'sees'>,
  edits: { visibility?: string; retention?: string; tags?: object },
  ask: Ask,
  send: (changes: Changes, force?: boolean) => Promise<unknown>
) {
  const { visibility, retention } = edits;
  const changes = Object.fromEntries(Object.entries<unknown>(edits).map(([key, value]) => [key, value ?? null]));
  if (visibility && !(await resources.sees(visibility))) {
    ask(
      `Your labels do not satisfy “${visibility}”. Once that is saved, you can neither see this nor change it back.`,
      'Save and lock me out'
    );
  }
  try {
    await send(changes);
  } catch (error) {
    if (!retention || statusOf(error) !== 400 || !/\bforce\b/.test((error as Error).message)) {
      throw error;
    }
    ask(
      `A Retention of “${retention}” is under an hour, and all that is older disappears at once. Six months are 6mo, and thirty days are 30d.`,
      'Keep under an hour'
    );
    await send(changes, true);
  }
}
