import { getTemplateSrv } from '@grafana/runtime';

import { binder, type Bound } from '../fields/bind';
import { EntriesField } from '../fields/EntriesField';
import { SwitchField, TextField } from '../fields/inputs';
import { Fields, summarize } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import { isOn } from '../source/loose';
import type { Mapping } from '../source/query';
import type { Column } from '../source/resources';
import { Templates } from '../source/Templates';
import { timezones } from '../source/timezone';
import { isKey, seriesKeys } from './mapping';
import { described } from './options';
import { describe, type MappingProps, resolve } from './TableFields';

const encodings = described({
  native: 'A timestamp, timeuuid, date or time of day',
  s: 'Seconds since 1970',
  ms: 'Milliseconds since 1970',
  us: 'Microseconds since 1970',
  ns: 'Nanoseconds since 1970',
  index: 'Buckets since the origin',
  'yyyy-MM-dd': 'Or type another pattern',
  'yyyy-MM': 'Such as 2025-01',
  yyyyMMdd: 'Such as 20250131',
  yyyyMM: 'Such as 202501',
  yyyy: 'The year alone',
  MM: 'The month alone',
  dd: 'The day alone',
  HH: 'The hour alone',
  '+us': 'Microseconds added to another column',
  '+1m': 'Minutes added; or type another size, such as +15m',
});

export function MappingFields({ columns, series, ...props }: MappingProps & { columns: Column[]; series: boolean }) {
  const { value: mapping } = props;
  const bind = binder(props);
  const free = seriesKeys(mapping, columns);
  const offered = (kind: Column['kind']) => free.filter((column) => column.kind === kind).map(describe);
  const likelyEncoding = (name: string) =>
    /int$/.test(columns.find((column) => column.name === name)?.type ?? '') ? 'ms' : 'native';
  const encodingField = (role: string) => (column: string, entry: Bound<string>) => (
    <SelectField
      label={`${role}: ${column}`}
      hint="How the column spells it."
      options={encodings}
      custom
      required
      {...entry}
    />
  );
  return (
    <>
      <Fields>
        <EntriesField
          label="Time column"
          hint="Several columns may make up the time, such as a date and an hour."
          options={[...free, ...columns.filter((column) => !isKey(column))].map(describe)}
          initial={likelyEncoding}
          {...bind('time')}
        >
          {encodingField('Time')}
        </EntriesField>
        <SelectField
          label="Writer's time zone"
          hint="The zone in which the writer cut its buckets and spelled its times."
          placeholder="UTC"
          options={timezones}
          variables
          width={24}
          {...bind('timezone')}
        />
      </Fields>
      <Fields>
        <EntriesField
          label="Bucket column"
          hint="A partition key column that follows from the time. The plugin works out its values."
          options={offered('partition_key')}
          initial={likelyEncoding}
          {...bind('bucket')}
        >
          {encodingField('Bucket')}
        </EntriesField>
        <SelectField
          label="Bucket every"
          options={['10m', '1h', '1d', '7d', '1mo', '1y']}
          custom
          width={15}
          {...bind('every')}
        />
        <TextField
          label="Origin"
          hint="The date that fixed sizes count from."
          placeholder="1970-01-01"
          {...bind('origin')}
        />
        <EntriesField
          label="Shard column"
          hint="A partition key column that spreads rows over the numbers from 0 up. All are read and merged."
          options={offered('partition_key')}
          initial={() => 10}
          {...bind('shards')}
        >
          {(column, entry) => <TextField label={`Shards: ${column}`} {...entry} />}
        </EntriesField>
      </Fields>
      <Fields>
        <LabelFields {...props} columns={columns} />
        {series && <SeriesFields {...props} />}
        <SwitchField
          label="Allow scan"
          hint="Lets partition key columns stay open, at the cost of reading the whole table."
          {...bind('allowScan')}
        />
      </Fields>
    </>
  );
}

function LabelFields({ columns, ...props }: MappingProps & { columns: Column[] }) {
  const { value: mapping } = props;
  const bind = binder(props);
  const namesOf = (column: string) =>
    mapping.names?.[column] ?? new Templates(getTemplateSrv()).texts(mapping.where?.[column] ?? []);
  return (
    <>
      <MultiField
        label="Ignore"
        placeholder="None"
        hint="Key columns that do not tell series apart."
        options={seriesKeys(mapping, columns).map(describe)}
        width={20}
        {...bind('ignore')}
      />
      <MultiField
        label="Labels"
        placeholder="None"
        hint="Columns outside the key that tell series apart."
        options={columns.filter((column) => !isKey(column)).map(describe)}
        width={20}
        {...bind('labels')}
      />
      <MultiField
        label="Names for"
        placeholder="None"
        hint="Columns of ids that are chosen by a variable. Legends then show the variable's texts."
        options={Object.keys(mapping.where ?? {})}
        width={20}
        value={Object.keys(mapping.names ?? {})}
        onChange={(named) =>
          bind('names').onChange(named && Object.fromEntries(named.map((column) => [column, namesOf(column)])))
        }
      />
    </>
  );
}

function SeriesFields(props: MappingProps) {
  const { source, value: mapping } = props;
  const bind = binder(props);
  const setLatest = bind('latest').onChange;
  return (
    <>
      <SelectField
        label="Latest table"
        hint="A table with the newest row of each series. Without one, buckets are read from the range's end back."
        placeholder="None"
        options={searchIn(() => source.resources.tables(resolve(mapping.keyspace)))}
        width={24}
        value={mapping.latest?.name}
        onChange={(name) => setLatest(name ? { name } : undefined)}
      />
      <TextField
        label="Or latest bucket"
        hint="The bucket in which the writer keeps the newest row, such as 0."
        placeholder="None"
        value={mapping.latest?.bucket}
        onChange={(bucket) => setLatest(bucket ? { bucket } : undefined)}
      />
      <SwitchField
        label="One series"
        hint="Takes the first of the value columns that is not null."
        {...bind('coalesce')}
      />
    </>
  );
}

export function summarizeMapping(mapping: Mapping): string {
  const spell = (record?: Record<string, string | number>) =>
    record && Object.entries(record).map(([column, how]) => `${column} (${how})`);
  return summarize({
    Time: spell(mapping.time),
    Bucket: spell(mapping.bucket),
    Every: mapping.every,
    Zone: mapping.timezone,
    Origin: mapping.origin,
    Shards: spell(mapping.shards),
    Ignored: mapping.ignore,
    Labels: mapping.labels,
    'Names for': mapping.names && Object.keys(mapping.names),
    Latest: mapping.latest?.name ?? mapping.latest?.bucket,
    'One series': isOn(mapping.coalesce),
    'Scans allowed': isOn(mapping.allowScan),
  });
}
