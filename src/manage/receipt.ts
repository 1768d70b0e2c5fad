import type { Receipt } from '../source/resources';

export type Counts = Record<string, number>;

/** The counts of what a receipt did not store, by reason, without the zeros. */
export function leftOut({ empty, replaced, expired, late, filtered, skipped }: Receipt): Counts {
  const named = (kind: string, counts?: Counts | null) =>
    Object.entries(counts ?? {}).map(([reason, count]) => [`${kind} (${reason})`, count] as const);
  const counts = [
    ['empty', empty ?? 0],
    ['replaced by a later row', replaced ?? 0],
    ['past the retention', expired ?? 0],
    ['older than the stored position', late ?? 0],
    ...named('filtered', filtered),
    ...named('skipped', skipped),
  ] as const;
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

export function addCounts(a: Counts, b: Counts): Counts {
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((reason) => [reason, (a[reason] ?? 0) + (b[reason] ?? 0)]));
}

export function spellCounts(counts: Counts): string {
  return Object.entries(counts)
    .map(([reason, count]) => `${count.toLocaleString()} ${reason}`)
    .join(', ');
}

/** A count with its noun, which is given in the plural. */
export function counted(count: number, plural: string): string {
  return `${count.toLocaleString()} ${count === 1 ? plural.slice(0, -1) : plural}`;
}
