import { binder, withEntry } from '../fields/bind';
import { Problem, Row } from '../fields/layout';
import { searchIn, SelectField } from '../fields/pickers';
import { mappingOf } from '../source/query';
import { isKey } from './mapping';
import type { PartProps } from './props';
import { SelectorFields } from './SelectorFields';
import { describe, KeyFields, TableFields, useColumns } from './TableFields';

const subjects = [
  { value: 'datapoints', label: 'Datapoints' },
  { value: 'zones', label: 'Zones' },
  { value: 'types', label: 'Types' },
  { value: 'tagKeys', label: 'Tags' },
  { value: 'tagValues', label: 'Values of a tag' },
  { value: 'layers', label: 'Map layers' },
  { value: 'keys', label: 'Keys of a table' },
];

export function ListEditor(props: PartProps) {
  const { value: query, onChange, source } = props;
  const { of = 'datapoints' } = query;
  const setSubject = (subject?: string) =>
    onChange({ ...query, of: subject, table: subject === 'keys' ? { keyspace: source.defaultKeyspace } : undefined });
  return (
    <>
      <Row>
        <SelectField label="List of" options={subjects} required value={of} onChange={setSubject} />
        {of === 'tagValues' && (
          <SelectField
            label="Of tag"
            options={searchIn(() => source.list({ of: 'tagKeys' }))}
            variables
            required
            {...binder(props)('tag')}
          />
        )}
        {of === 'keys' && <TableKeyFields {...props} />}
      </Row>
      {props.uses('datapoints') && of !== 'keys' && (
        <Row>
          <SelectorFields {...props} />
        </Row>
      )}
    </>
  );
}

function TableKeyFields(props: PartProps) {
  const { value: query, onChange, source } = props;
  const mapping = mappingOf(query) ?? {};
  const { value: columns = [], error, reload } = useColumns(source, mapping);
  const keys = columns.filter(isKey);
  return (
    <>
      <TableFields
        source={source}
        value={mapping}
        onChange={(table) => onChange({ ...query, table, column: undefined })}
      />
      {keys.length > 0 && (
        <SelectField
          label="Key column"
          options={columns.map(describe)}
          required
          value={query.column}
          onChange={(column = '') =>
            onChange({ ...query, column, table: { ...mapping, where: withEntry(mapping.where, column, undefined) } })
          }
        />
      )}
      {query.column && (
        <KeyFields
          source={source}
          range={props.range}
          value={mapping}
          onChange={binder(props)('table').onChange}
          keys={keys.filter(
            ({ name, kind }) => name !== query.column && (kind === 'partition_key' || mapping.where?.[name])
          )}
        />
      )}
      <Problem title="The table could not be read" error={error} onRetry={reload} />
    </>
  );
}
