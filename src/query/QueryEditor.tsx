import { CoreApp, type PanelData, type QueryEditorProps } from '@grafana/data';
import { RadioButtonGroup, Stack } from '@grafana/ui';
import type { ComponentType, ReactNode } from 'react';

import { Folded, Note, Problem, Statements } from '../fields/layout';
import { ManageButtons } from '../manage/ManageButtons';
import type { DataSource } from '../source/DataSource';
import { isLegacy, mappingOf, nextStep, type Query, type QueryType, restarted, variableQuery } from '../source/query';
import type { Settings } from '../source/settings';
import { ianaZone } from '../source/timezone';
import { CqlEditor, CqlRowsEditor } from './CqlEditor';
import { FeaturesEditor } from './FeaturesEditor';
import { LegacyEditor } from './LegacyEditor';
import { ListEditor } from './ListEditor';
import type { PartProps } from './props';
import { LatestEditor, SeriesEditor, SilencesEditor } from './SeriesEditor';

type Props = QueryEditorProps<DataSource, Query, Settings>;

interface Kind {
  value: QueryType;
  label: string;
  Editor: ComponentType<PartProps>;
}

const series: Kind = { value: 'series', label: 'Series', Editor: SeriesEditor };
const latest: Kind = { value: 'latest', label: 'Latest', Editor: LatestEditor };
const silences: Kind = { value: 'silences', label: 'Silences', Editor: SilencesEditor };
const features: Kind = { value: 'features', label: 'Features', Editor: FeaturesEditor };
const list: Kind = { value: 'list', label: 'List', Editor: ListEditor };
const cql: Kind = { value: 'cql', label: 'CQL', Editor: CqlEditor };

function cqlRows(help: string): Kind {
  return { ...cql, Editor: (props) => <CqlRowsEditor {...props} help={help} /> };
}

const variableKinds = [list, cqlRows('The first column gives the values, and a second, if any, their texts.')];
const annotationKinds = [
  silences,
  cqlRows('Name the columns time and text with AS, and if you like timeEnd, title and tags.'),
];

export function QueryEditor(props: Props) {
  const { query, datasource, app = CoreApp.Unknown } = props;
  // Grafana gives the first query of a new panel no defaults.
  const blank = !query.queryType && nextStep(query) !== undefined;
  return (
    <Editor
      {...props}
      query={blank ? { ...query, ...datasource.getDefaultQuery(app) } : query}
      kinds={[series, latest, silences, features, cql, list]}
      actions={<ManageButtons {...props} />}
    />
  );
}

export function VariableEditor(props: Props) {
  return <Editor {...props} query={variableQuery(props.query)} kinds={variableKinds} />;
}

export function AnnotationEditor(props: Props) {
  return <Editor {...props} kinds={annotationKinds} />;
}

function Editor({
  query,
  onChange,
  onRunQuery,
  datasource,
  data,
  app,
  kinds,
  actions,
}: Props & { kinds: Kind[]; actions?: ReactNode }) {
  const part: PartProps = {
    value: query,
    onChange: (changed) => {
      onChange(changed);
      onRunQuery();
    },
    source: datasource,
    timezone: ianaZone(data?.request?.timezone),
    alerting: app === CoreApp.UnifiedAlerting,
  };
  const kind = isLegacy(query) ? undefined : kinds.find(({ value }) => value === (query.queryType ?? 'series'));
  const step = nextStep(query);
  return (
    <Stack direction="column" gap={0.5}>
      <Stack justifyContent="space-between" alignItems="center" wrap="wrap">
        <RadioButtonGroup
          aria-label="Query type"
          size="sm"
          options={kinds.map(({ value, label }) => ({ value, label }))}
          value={kind?.value}
          onChange={(queryType) => part.onChange(retype(query, queryType))}
        />
        {actions}
      </Stack>
      {kind && <kind.Editor {...part} />}
      {isLegacy(query) && <LegacyEditor {...part} />}
      {step ? <Note>{step}</Note> : <Outcome data={data} refId={query.refId} />}
    </Stack>
  );
}

/** Keeps what means the same in the new type, and what was typed, so that a look at another type loses little. */
function retype(query: Query, queryType: QueryType): Query {
  const { datapoints, zone, datapointType, tags, alias, cql, layer, bbox, filter } = query;
  const kept = { ...restarted(query), datapoints, zone, datapointType, tags, alias, cql, layer, bbox, filter };
  switch (queryType) {
    case 'series':
      return { ...kept, queryType, table: mappingOf(query), thin: true };
    case 'latest':
      return { ...kept, queryType, table: mappingOf(query) };
    case 'list':
      return { ...kept, queryType, of: 'datapoints' };
    default:
      return { ...kept, queryType };
  }
}

function Outcome({ data, refId }: { data?: PanelData; refId: string }) {
  const error = data?.errors?.find((failure) => failure.refId === refId);
  const meta = data?.series.find((frame) => frame.refId === refId && frame.meta?.executedQueryString)?.meta;
  const stats = meta?.stats?.map(({ displayName, value }) => `${displayName}: ${value.toLocaleString()}`);
  return (
    <>
      <Problem title="The query failed" error={error?.message} />
      {meta?.executedQueryString && (
        <Folded title="CQL that ran" summary={stats?.join(' · ')}>
          <Statements cql={meta.executedQueryString} />
        </Folded>
      )}
    </>
  );
}
