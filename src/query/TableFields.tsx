import type { TimeRange } from '@grafana/data';
import { getTemplateSrv } from '@grafana/runtime';
import { useCallback } from 'react';

import { useLoaded } from '../fields/async';
import { type Editing, withEntry } from '../fields/bind';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import type { Mapping } from '../source/query';
import type { Column } from '../source/resources';
import { Templates } from '../source/Templates';
import { keyLookup } from './mapping';

export interface MappingProps extends Editing<Mapping> {
  source: DataSource;
  range?: TimeRange;
}

/** A name with its variables filled in, for browsing. */
export function resolve(name?: string): string | undefined {
  return name && getTemplateSrv().replace(name);
}

export async function columnsOf(source: DataSource, { keyspace, name }: Mapping): Promise<Column[]> {
  return name ? source.resources.columns(resolve(keyspace), resolve(name)) : [];
}

export function useColumns(source: DataSource, mapping: Mapping) {
  const [keyspace, name] = [resolve(mapping.keyspace), resolve(mapping.name)];
  return useLoaded(useCallback(() => columnsOf(source, { keyspace, name }), [source, keyspace, name]));
}

export function describe({ name, type }: Column) {
  return { value: name, description: type };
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
        value={keyspace}
        onChange={(chosen) => onChange({ keyspace: chosen })}
      />
      {(keyspace ?? name) && (
        <SelectField
          label="Table"
          placeholder="Choose"
          options={searchIn(() => source.resources.tables(resolve(keyspace)))}
          variables
          required
          width={24}
          value={name}
          onChange={(chosen) => onChange({ keyspace, name: chosen })}
        />
      )}
    </>
  );
}

const all = { value: '*', description: 'Every value' };

/** Chooses values of a column. Its menu follows what is chosen for the earlier columns. */
export function WhereField({ column, earlier, ...props }: MappingProps & { column: string; earlier: string[] }) {
  const { source, range, value: mapping, onChange } = props;
  const values = mapping.where?.[column];
  const listed = () => source.list({ of: 'keys', table: keyLookup(mapping, earlier), column }, range);
  const choose = (chosen?: string[]) => {
    // A variable that shows names for ids lends them to the legend.
    const texts = new Templates(getTemplateSrv()).texts(chosen ?? []);
    const named = Object.keys(texts).length > 0;
    onChange({
      ...mapping,
      where: withEntry(mapping.where, column, chosen),
      names: named ? withEntry(mapping.names, column, { ...mapping.names?.[column], ...texts }) : mapping.names,
    });
  };
  return (
    <MultiField
      label={column}
      placeholder={Array.isArray(values) ? 'Choose' : 'Any'}
      options={searchIn(async () => [all, ...(await listed())])}
      variables
      width={24}
      value={values === '' ? undefined : values}
      onChange={choose}
    />
  );
}

export function KeyFields({ keys, ...props }: MappingProps & { keys: Column[] }) {
  const names = keys.map(({ name }) => name);
  return names.map((column, i) => <WhereField key={column} {...props} column={column} earlier={names.slice(0, i)} />);
}
