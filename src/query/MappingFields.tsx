import { binder, type Bound } from '../fields/bind';
import { EntriesField } from '../fields/EntriesField';
import { SwitchField, TextField } from '../fields/inputs';
import { Fields } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import type { Column } from '../source/resources';
import { timezones } from '../source/timezone';
import { describe, isKey, type MappingProps, resolve, seriesKeys } from './TableFields';

const encodings = Object.entries({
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
}).map(([value, description]) => ({ value, label: value, description }));

export function MappingFields({ columns, ...props }: MappingProps & { columns: Column[] }) {
  const { source, value: mapping } = props;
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
  const setLatest = bind('latest').onChange;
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
        <MultiField
          label="Ignore"
          placeholder="None"
          hint="Key columns that do not tell series apart."
          options={free.map(describe)}
          width={24}
          {...bind('ignore')}
        />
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
        <SwitchField
          label="Allow scan"
          hint="Lets partition key columns stay open, at the cost of reading the whole table."
          {...bind('allowScan')}
        />
      </Fields>
    </>
  );
}
