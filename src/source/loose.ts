// Provisioning and hand-written dashboards quote scalars and leave out list brackets. The back end takes both spellings.

export type Scalar = string | number;
export type Flag = boolean | string;
export type List = Scalar | Scalar[];

export function toList(list: List | null | undefined): string[] {
  return [list ?? []].flat().map(String);
}

export function isOn(flag: Flag | undefined): boolean {
  return /^(true|1)$/i.test(String(flag));
}

export function mapValues<A, B>(record: Record<string, A>, convert: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));
}
