import { Alert, Button, LoadingPlaceholder, Stack } from '@grafana/ui';
import { type ReactNode, useState } from 'react';

import { useAction, useLatest, useMounted } from '../fields/async';
import { binder } from '../fields/bind';
import { EntriesField } from '../fields/EntriesField';
import { SwitchField } from '../fields/inputs';
import { Folded, Problem, Row } from '../fields/layout';
import { MultiField, SelectField } from '../fields/pickers';
import { type Mapping, mappingOf, seriesTypes, typeOf } from '../source/query';
import type { Column } from '../source/resources';
import { CacheBand } from './CacheBand';
import { isKey, seriesKeys, withOpenKeys } from './mapping';
import { MappingFields, summarizeMapping } from './MappingFields';
import type { PartProps } from './props';
import {
  columnsOf,
  describe,
  KeyFields,
  type MappingProps,
  resolve,
  TableFields,
  useColumns,
  WhereField,
} from './TableFields';

/** A table that the user already has: its name, its keys, and the mapping that the back end proposes. */
export function TableRows({ lead, value: query, onChange, source, range }: PartProps & { lead?: ReactNode }) {
  const mapping = mappingOf(query) ?? {};
  const props = { source, range, value: mapping, onChange: (table: Mapping) => onChange({ ...query, table }) };
  const { value: columns = [], error, reload } = useColumns(source, mapping);
  const { choose, propose, doubts, dismiss, proposing } = useProposal(props);
  const edit = { ...props, onChange: (changed: Mapping) => props.onChange(withOpenKeys(changed, columns)) };
  const mapped = columns.length > 0 && !proposing.busy;
  const series = seriesTypes.includes(typeOf(query));
  const retry = () => {
    reload();
    if (proposing.error) {
      propose(mapping);
    }
  };
  return (
    <>
      <Row>
        {lead}
        <TableFields {...props} onChange={choose} />
        {mapped && <WhereFields {...edit} columns={columns} />}
        {mapped && series && <ValueFields {...edit} columns={columns} />}
        {mapped && typeOf(query) === 'features' && <PositionFields {...edit} columns={columns} />}
      </Row>
      {proposing.busy && <LoadingPlaceholder text="Sampling the table…" />}
      <Problem
        title={error ? 'The table could not be read' : 'No mapping could be proposed'}
        error={error ?? proposing.error}
        onRetry={retry}
      />
      {doubts.length > 0 && (
        <Alert severity="warning" title="Check the mapping: a wrong one loses rows without a sign" bottomSpacing={0}>
          <Stack direction="column" alignItems="flex-start">
            {doubts.map((doubt) => (
              <span key={doubt}>{doubt}</span>
            ))}
            <Button variant="secondary" size="sm" onClick={dismiss}>
              The mapping is right
            </Button>
          </Stack>
        </Alert>
      )}
      {mapped && (
        <Folded title="Mapping" summary={summarizeMapping(mapping)} insist={doubts.length > 0 || !mapping.time}>
          <MappingFields {...edit} columns={columns} series={series} />
          <div>
            <Button variant="secondary" size="sm" icon="sync" onClick={() => propose(mapping)}>
              Start over from a proposal
            </Button>
          </div>
        </Folded>
      )}
      {mapped && series && <CacheBand {...edit} />}
    </>
  );
}

type ColumnProps = MappingProps & { columns: Column[] };

/** The key columns, then any other that the user adds. */
function WhereFields({ columns, ...props }: ColumnProps) {
  const { value: mapping, onChange } = props;
  const keys = seriesKeys(mapping, columns);
  const earlier = keys.map(({ name }) => name);
  const entries = Object.entries(mapping.where ?? {});
  const ofKeys = Object.fromEntries(entries.filter(([column]) => earlier.includes(column)));
  return (
    <>
      <KeyFields {...props} keys={keys} />
      <EntriesField
        label="Filter by"
        hint="A column outside the key."
        options={columns.filter((column) => !isKey(column)).map(describe)}
        width={12}
        value={Object.fromEntries(entries.filter(([column]) => !earlier.includes(column)))}
        onChange={(others) => onChange({ ...mapping, where: { ...ofKeys, ...others } })}
      >
        {(column) => <WhereField {...props} column={column} earlier={earlier} />}
      </EntriesField>
    </>
  );
}

function ValueFields({ columns, ...props }: ColumnProps) {
  const bind = binder(props);
  return (
    <>
      <MultiField
        label="Values"
        hint="Each column is a series. For a value inside JSON, a map or a user type, type a path such as payload.battery."
        options={columns.filter((column) => !isKey(column)).map(describe)}
        variables
        grow
        {...bind('values')}
      />
      <SwitchField label="As text" hint="For states, such as on and off, in a state timeline." {...bind('text')} />
    </>
  );
}

function PositionFields({ columns, ...props }: ColumnProps) {
  const bind = binder(props);
  const picker = { options: columns.map(describe), variables: true, required: true, placeholder: 'Choose', width: 16 };
  return (
    <>
      <SelectField label="Latitude" {...picker} {...bind('latitude')} />
      <SelectField label="Longitude" {...picker} {...bind('longitude')} />
    </>
  );
}

function useProposal(props: MappingProps) {
  const [doubts, setDoubts] = useState<string[]>([]);
  const proposing = useAction();
  // Sampling takes a while, and the user may change the query or leave meanwhile.
  const latest = useLatest(props);
  const mounted = useMounted();
  const [mappings] = useState(() => new Map<string, Mapping>());
  const idOf = ({ keyspace, name }: Mapping) => JSON.stringify([keyspace, name]);

  const propose = ({ keyspace, name }: Mapping) => {
    setDoubts([]);
    proposing.run(async () => {
      if (!name) {
        return;
      }
      const { source } = props;
      const table = { keyspace, name };
      const [proposal, columns] = await Promise.all([
        source.resources.mapping(resolve(keyspace), resolve(name)),
        columnsOf(source, table),
      ]);
      const now = latest.current;
      if (mounted.current && idOf(now.value) === idOf(table)) {
        setDoubts(proposal.doubts ?? []);
        now.onChange(withOpenKeys({ ...proposal.table, ...table }, columns));
      }
    });
  };
  /** A table that the user returns to keeps the mapping that they left it with. */
  const choose = (table: Mapping) => {
    if (props.value.time) {
      mappings.set(idOf(props.value), props.value);
    }
    const known = mappings.get(idOf(table));
    props.onChange(known ?? table);
    propose(known ? {} : table); // without a name, it only clears the last table's doubts and error
  };
  return { choose, propose, doubts, dismiss: () => setDoubts([]), proposing };
}
