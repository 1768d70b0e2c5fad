import { Box, IconButton, Stack } from '@grafana/ui';
import { type ReactNode, useState } from 'react';

import { type Bound, withEntry } from './bind';
import type { Choices } from './choices';
import type { LabelProps } from './Labelled';
import { SelectField } from './pickers';

interface Props<V> extends LabelProps, Bound<Record<string, V>> {
  /** The keys to offer. Any other can be typed. */
  options?: Choices;
  /** The value of a new entry. Without one, the entry is saved only once the user gives it a value. */
  initial?: (key: string) => V;
  children: (key: string, entry: Bound<V>) => ReactNode;
}

/** Edits an object with keys of the user's choice: a field for each entry, then a picker that adds one. */
export function EntriesField<V>({ value: record, onChange, options = [], initial, children, ...label }: Props<V>) {
  const [unfilled, setUnfilled] = useState<string[]>([]);
  const keys = [...new Set([...Object.keys(record ?? {}), ...unfilled])];
  const set = (key: string, value: V | undefined) => onChange(withEntry(record, key, value));
  const add = (key?: string) => {
    if (!key || keys.includes(key)) {
      return;
    }
    if (initial) {
      set(key, initial(key));
    } else {
      setUnfilled([...unfilled, key]);
    }
  };
  const remove = (key: string) => {
    setUnfilled(unfilled.filter((other) => other !== key));
    set(key, undefined);
  };
  return (
    <>
      {keys.map((key) => (
        <Stack key={key} gap={0.5} alignItems="flex-end" maxWidth="100%">
          {children(key, { value: record?.[key], onChange: (value) => set(key, value) })}
          <Box display="flex" alignItems="center" height={4}>
            <IconButton name="times" tooltip={`Remove ${key}`} onClick={() => remove(key)} />
          </Box>
        </Stack>
      ))}
      <SelectField
        width={16}
        {...label}
        placeholder="Add"
        options={options}
        value={undefined}
        onChange={add}
        custom
        required
      />
    </>
  );
}
