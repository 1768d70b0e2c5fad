// Provisioning and hand-written dashboards quote scalars and leave out list brackets. The back end takes both spellings.

export type Scalar = string | number;
export type Flag = boolean | string;
export type List = Scalar | Scalar[];

export function toList(list: List | null | undefined): string[] {
  return [list ?? []].flat().map(String);
}

export function toArray<T extends object>(items: T | T[] | null | undefined): T[] {
  return Array.isArray(items) ? items : items ? [items] : [];
}

/** A list of one as the value itself, which is how people write it. */
export function fromArray<T>(items: T[] = []): T | T[] | undefined {
  return items.length > 1 ? items : items[0];
}

export function isOn(flag: Flag | undefined): boolean {
  return /^(true|1)$/i.test(String(flag));
}

export function mapValues<A, B>(record: Record<string, A>, convert: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));
}
