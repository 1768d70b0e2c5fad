/** A value and the way to change it. Undefined removes it, so that the default applies. */
export interface Bound<In, Out = In> {
  value: In | undefined;
  onChange: (value: Out | undefined) => void;
}

export interface Editing<T> {
  value: T;
  onChange: (value: T) => void;
}

/** Returns a function that binds a field to one key of an object. */
export function binder<T extends object>({ value: object, onChange }: Editing<T>) {
  return <K extends keyof T>(key: K): Bound<T[K]> => ({
    value: object[key],
    onChange: (value) => onChange({ ...object, [key]: value }),
  });
}

/** A copy in which one key is set or removed; undefined when no key is left. */
export function withEntry<V>(record: Record<string, V> | undefined, key: string, value: V | undefined) {
  const entries = Object.entries({ ...record, [key]: value }).filter(
    (entry): entry is [string, V] => entry[1] !== undefined
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
