import { Alert, Button, LoadingPlaceholder, Stack } from '@grafana/ui';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';

import { useAction } from '../fields/async';
import { binder } from '../fields/bind';
import { Folded, Problem, Row, summarize } from '../fields/layout';
import { MultiField } from '../fields/pickers';
import { isOn } from '../source/loose';
import type { Mapping } from '../source/query';
import { MappingFields } from './MappingFields';
import {
  describe,
  isKey,
  KeyFields,
  type MappingProps,
  resolve,
  seriesKeys,
  TableFields,
  useColumns,
  withOpenKeys,
} from './TableFields';

/** Series from a table that the user already has: the table, its keys, and the mapping that the back end proposes. */
export function TableRows({ lead, ...props }: MappingProps & { lead: ReactNode }) {
  const { source, value: mapping, onChange } = props;
  const { value: columns = [], error } = useColumns(source, mapping);
  const { propose, doubts, dismiss, proposing } = useProposal(props);
  const edit = { source, value: mapping, onChange: (changed: Mapping) => onChange(withOpenKeys(changed, columns)) };
  const mapped = columns.length > 0 && !proposing.busy;
  return (
    <>
      <Row>
        {lead}
        <TableFields {...props} onChange={propose} />
        {mapped && (
          <>
            <KeyFields {...edit} keys={seriesKeys(mapping, columns)} />
            <MultiField
              label="Values"
              hint="Each column is a series."
              options={columns.filter((column) => !isKey(column)).map(describe)}
              variables
              grow
              {...binder(edit)('values')}
            />
          </>
        )}
      </Row>
      {proposing.busy && <LoadingPlaceholder text="Sampling the table…" />}
      <Problem title="The table could not be read" error={error} />
      <Problem title="No mapping could be proposed" error={error ? undefined : proposing.error} />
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
          <MappingFields {...edit} columns={columns} />
        </Folded>
      )}
    </>
  );
}

function useProposal(props: MappingProps) {
  const [doubts, setDoubts] = useState<string[]>([]);
  const proposing = useAction();
  // Sampling takes a while, and the user may change the query or leave meanwhile.
  const latest = useRef<MappingProps | undefined>(props);
  useLayoutEffect(() => {
    latest.current = props;
    return () => {
      latest.current = undefined;
    };
  });
  const propose = (table: Mapping) => {
    props.onChange(table);
    setDoubts([]);
    proposing.run(async () => {
      if (!table.name) {
        return;
      }
      const { resources } = props.source;
      const names = [resolve(table.keyspace), resolve(table.name)] as const;
      const [proposal, columns] = await Promise.all([resources.mapping(...names), resources.columns(...names)]);
      const now = latest.current;
      if (now && now.value.keyspace === table.keyspace && now.value.name === table.name) {
        setDoubts(proposal.doubts ?? []);
        now.onChange(withOpenKeys({ ...proposal.table, ...table }, columns));
      }
    });
  };
  return { propose, doubts, dismiss: () => setDoubts([]), proposing };
}

function summarizeMapping(mapping: Mapping): string {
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
    Latest: mapping.latest?.name ?? mapping.latest?.bucket,
    'One series': isOn(mapping.coalesce),
    'Scans allowed': isOn(mapping.allowScan),
  });
}
