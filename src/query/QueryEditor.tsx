import { CoreApp, type PanelData, type QueryEditorProps } from '@grafana/data';
import { RadioButtonGroup, Stack } from '@grafana/ui';
import { type ComponentType, type ReactNode, useState } from 'react';

import { Folded, Note, Problem, Statements } from '../fields/layout';
import { ManageButtons } from '../manage/ManageButtons';
import { fieldsOf, ownFields } from '../source/applicable';
import type { DataSource } from '../source/DataSource';
import { isLegacy, type Query, restarted, variableQuery } from '../source/query';
import type { Settings } from '../source/settings';
import { ianaZone } from '../source/timezone';
import { unfinished } from '../source/unfinished';
import { CopiedValues } from './CopiedValues';
import { CqlEditor } from './CqlEditor';
import { draftOf, emptyMemory, type Kind, kindOf, type Place, retype, settle } from './draft';
import { FeaturesEditor } from './FeaturesEditor';
import { LegacyEditor } from './LegacyEditor';
import { ListEditor } from './ListEditor';
import { faultIn, type PartProps } from './props';
import { RowsEditor } from './RowsEditor';
import { LatestEditor, SeriesEditor, SilencesEditor } from './SeriesEditor';

type Props = QueryEditorProps<DataSource, Query, Settings>;

const kinds: Record<Kind, { label: string; Editor: ComponentType<PartProps> }> = {
  series: { label: 'Series', Editor: SeriesEditor },
  latest: { label: 'Latest', Editor: LatestEditor },
  silences: { label: 'Silences', Editor: SilencesEditor },
  rows: { label: 'Rows', Editor: RowsEditor },
  features: { label: 'Features', Editor: FeaturesEditor },
  cql: { label: 'CQL', Editor: CqlEditor },
  list: { label: 'List', Editor: ListEditor },
  legacy: { label: 'Other plugin', Editor: LegacyEditor },
};

const offered: Record<Place, Kind[]> = {
  panel: ['series', 'latest', 'silences', 'rows', 'features', 'cql', 'list'],
  rule: ['series', 'latest', 'features', 'cql'],
  variable: ['list', 'cql'],
  annotation: ['silences', 'series', 'rows', 'features', 'cql'],
};

export function QueryEditor(props: Props) {
  const { query, datasource, app = CoreApp.Unknown } = props;
  // Grafana gives the first query of a new panel no defaults, and may leave it the fields of another data source.
  const blank = !query.queryType && !isLegacy(query) && ownFields.every((field) => field === 'format' || !query[field]);
  const place = app === CoreApp.UnifiedAlerting ? 'rule' : 'panel';
  // In a rule, the back end takes features without a format for a number.
  const saved =
    place === 'rule' && query.queryType === 'features' ? { ...query, format: query.format ?? 'number' } : query;
  return (
    <Editor
      {...props}
      query={blank ? { ...restarted(query), ...datasource.getDefaultQuery(app) } : saved}
      place={place}
      actions={<ManageButtons {...props} />}
    />
  );
}

export function VariableEditor(props: Props) {
  return <Editor {...props} query={variableQuery(props.query)} place="variable" />;
}

export function AnnotationEditor(props: Props) {
  return <Editor {...props} place="annotation" />;
}

function Editor(props: Props & { place: Place; actions?: ReactNode }) {
  const { query, onChange, onRunQuery, datasource: source, data, place, actions } = props;
  const [memory, setMemory] = useState(emptyMemory);
  const draft = draftOf(query, memory);
  const timezone = ianaZone(data?.request?.timezone);
  const change = (changed: Query) => {
    const settled = settle(draft, changed, memory, timezone);
    setMemory(settled.memory);
    onChange(settled.saved);
    onRunQuery();
  };

  const todo = unfinished(query);
  const error = todo ? undefined : data?.errors?.find(({ refId = query.refId }) => refId === query.refId)?.message;
  const used = fieldsOf(draft);
  const fault = faultIn(query, error);

  const kind = kindOf(draft);
  const choices = new Set([...offered[place], ...(Object.keys(memory.drafts) as Kind[]), kind]);
  const Part = kind in kinds ? kinds[kind].Editor : undefined;
  const partProps: PartProps = {
    source,
    place,
    timezone,
    fault,
    value: draft,
    onChange: change,
    uses: (field) => used.includes(field),
    range: data?.timeRange ?? props.range,
    lastTable: memory.table ?? { keyspace: source.defaultKeyspace },
  };
  const labelOf = (each: Kind) => (each === 'series' && place === 'annotation' ? 'Periods' : kinds[each].label);
  return (
    <Stack direction="column" gap={0.5}>
      <Stack justifyContent="space-between" alignItems="center" wrap="wrap">
        <RadioButtonGroup
          aria-label="Query type"
          size="sm"
          options={[...choices].filter((each) => each in kinds).map((value) => ({ value, label: labelOf(value) }))}
          value={kind}
          onChange={(chosen) => change(retype(draft, chosen, memory, place, source.defaultKeyspace))}
        />
        {actions}
      </Stack>
      {Part && <Part {...partProps} />}
      <CopiedValues {...partProps} />
      <Problem title="The query failed" error={fault ? undefined : error} />
      {todo ? <Note>{todo}</Note> : <Executed data={data} refId={query.refId} />}
    </Stack>
  );
}

function Executed({ data, refId }: { data?: PanelData; refId: string }) {
  const meta = data?.series.find((frame) => frame.refId === refId && frame.meta?.executedQueryString)?.meta;
  const stats = meta?.stats?.map(({ displayName, value }) => `${displayName}: ${value.toLocaleString()}`);
  return (
    meta?.executedQueryString && (
      <Folded title="CQL that ran" summary={stats?.join(' · ')}>
        <Statements cql={meta.executedQueryString} />
      </Folded>
    )
  );
}
