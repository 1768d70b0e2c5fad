import { getTemplateSrv } from '@grafana/runtime';
import { useCallback } from 'react';

import { useLoaded } from '../fields/async';
import { type Editing, withEntry } from '../fields/bind';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import { isOn, toList } from '../source/loose';
import type { Mapping } from '../source/query';
import type { Column } from '../source/resources';

export interface MappingProps extends Editing<Mapping> {
  source: DataSource;
}

/** A name with its variables filled in, for browsing. */
export function resolve(name?: string): string | undefined {
  return name && getTemplateSrv().replace(name);
}

export function useColumns(source: DataSource, mapping: Mapping) {
  const [keyspace, name] = [resolve(mapping.keyspace), resolve(mapping.name)];
  return useLoaded(
    useCallback(async () => (name ? source.resources.columns(keyspace, name) : []), [source, keyspace, name])
  );
}

export function isKey({ kind }: Column): boolean {
  return kind === 'partition_key' || kind === 'clustering';
}

export function describe({ name, type }: Column) {
  return { value: name, label: name, description: type };
}

/** Chooses a table. The new value names it and nothing else, since another table's mapping would not fit. */
export function TableFields({ source, value: { keyspace, name }, onChange }: MappingProps) {
  return (
    <>
      <SelectField
        label="Keyspace"
        placeholder="Choose"
        options={searchIn(source.resources.keyspaces)}
        variables
        required
        width={22}
        value={keyspace}
        onChange={(chosen) => onChange({ keyspace: chosen })}
      />
      {(keyspace ?? name) && (
        <SelectField
          key={keyspace}
          label="Table"
          placeholder="Choose"
          options={searchIn(() => source.resources.tables(resolve(keyspace)))}
          variables
          required
          width={26}
          value={name}
          onChange={(chosen) => onChange({ keyspace, name: chosen })}
        />
      )}
    </>
  );
}

/** The key columns that tell series apart: all but those that the mapping gives another job. */
export function seriesKeys(mapping: Mapping, columns: Column[]): Column[] {
  const taken = Object.keys({ ...mapping.time, ...mapping.bucket, ...mapping.shards });
  return columns.filter((column) => isKey(column) && !taken.includes(column.name));
}

/** Holds the place of each partition key column that still needs a value, so that the query waits for it. */
export function withOpenKeys(mapping: Mapping, columns: Column[]): Mapping {
  const keys = seriesKeys(mapping, columns);
  let { where } = mapping;
  for (const column of columns.filter(isKey)) {
    const values = where?.[column.name];
    if (!keys.includes(column)) {
      where = withEntry(where, column.name, undefined);
    } else if (toList(values).length === 0) {
      const needed = column.kind === 'partition_key' && !isOn(mapping.allowScan);
      where = withEntry(where, column.name, needed ? [] : undefined);
    }
  }
  return { ...mapping, where };
}

/** A picker for each of these key columns. Its suggestions follow the choices made before it. */
export function KeyFields({ source, value: mapping, onChange, keys }: MappingProps & { keys: Column[] }) {
  const { keyspace, name, where } = mapping;
  return keys.map((column, position) => {
    const before = keys.slice(0, position).map((key) => [key.name, toList(where?.[key.name])] as const);
    const table = { keyspace, name, where: Object.fromEntries(before.filter(([, values]) => values.length > 0)) };
    return (
      <MultiField
        key={column.name}
        label={column.name}
        placeholder={toList(where?.[column.name]).length === 0 && where?.[column.name] ? 'Choose' : 'Any'}
        options={searchIn(() => source.list({ of: 'keys', table, column: column.name }))}
        variables
        value={where?.[column.name]}
        onChange={(values) => onChange({ ...mapping, where: withEntry(where, column.name, values) })}
      />
    );
  });
}
