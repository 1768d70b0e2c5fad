import type { AdHocVariableFilter } from '@grafana/data';
import type { DataQuery } from '@grafana/schema';

import { type Flag, isOn, type List, type Scalar, toList } from './loose';

export type QueryType = 'series' | 'latest' | 'silences' | 'cql' | 'list' | 'features';

export interface Selectors {
  datapoints?: List;
  zone?: List;
  datapointType?: List;
  tags?: Record<string, List>;
}

/** How to read series from a table that the user already has. */
export interface Mapping {
  keyspace?: string;
  name?: string;
  time?: Record<string, string>;
  bucket?: Record<string, string>;
  every?: string;
  timezone?: string;
  origin?: string;
  shards?: Record<string, Scalar>;
  values?: List;
  coalesce?: Flag;
  where?: Record<string, List>;
  ignore?: List;
  allowScan?: Flag;
  latest?: { name?: string; bucket?: Scalar };
}

export interface Condition {
  datapoint?: string;
  op?: string;
  value?: List;
}

/** The fields of hadesarchitect-cassandra-datasource. The back end translates them. */
interface LegacyFields {
  rawQuery?: boolean;
  target?: string;
  query?: string;
  keyspace?: string;
  columnTime?: string;
  columnValue?: string;
  columnId?: string;
  valueId?: string;
  filtering?: boolean;
  instant?: boolean;
}

/** A query as dashboards save it. docs/queries.md describes each field. */
export interface Query extends DataQuery, Selectors, LegacyFields {
  table?: Mapping | string; // text only in a legacy query
  adhocFilters?: AdHocVariableFilter[];
  alias?: string;
  format?: string;

  thin?: Flag;
  carry?: Flag;
  aggregate?: List;
  window?: string;
  timezone?: string;
  edges?: string;
  fill?: Scalar;
  maxHold?: string;
  while?: Condition;
  combine?: string;
  by?: List;
  partial?: Flag;

  show?: string;
  maxAge?: string;
  longerThan?: string;

  cql?: string;
  labels?: List;
  variables?: Record<string, string[]>;

  of?: string;
  tag?: string;
  column?: string;

  layer?: string;
  bbox?: string;
  filter?: string;
  track?: string;
  current?: Flag;
  property?: string;
  precision?: Scalar;
}

export function isLegacy(query: Query): boolean {
  if (query.queryType) {
    return ['query', 'alert'].includes(query.queryType);
  }
  return [query.query, query.rawQuery, query.columnValue].some((field) => field !== undefined);
}

/** The query with only what Grafana keeps in it. */
export function restarted({ refId, datasource, hide, key }: Query): Query {
  return { refId, datasource, hide, key };
}

/** A variable's query is empty text when it is new, and may be CQL text when the other plugin saved it. */
export function variableQuery(saved: Query | string): Query {
  const query = typeof saved === 'string' ? { query: saved || undefined } : saved;
  const refId = 'variable';
  return query.query === undefined
    ? { refId, queryType: 'list', of: 'datapoints', ...query }
    : { refId, query: query.query };
}

export function mappingOf(query: Query): Mapping | undefined {
  return typeof query.table === 'object' ? query.table : undefined;
}

export function selectsFromStore(query: Query): boolean {
  return !query.table && ['series', 'latest', 'silences'].includes(query.queryType ?? 'series');
}

export function needsTrack({ format = 'table', current }: Query): boolean {
  return ['tracks', 'latest'].includes(format) || isOn(current);
}

function hasSelector({ datapoints, zone, datapointType, tags = {} }: Selectors): boolean {
  return [datapoints, zone, datapointType, ...Object.values(tags)].some((list) => toList(list).length > 0);
}

/** The pattern that matches this name alone. */
export function escapeWildcards(name: string): string {
  return name.replace(/[\\*]/g, '\\$&');
}

/** What the user has yet to do before the query can run, if anything. */
export function nextStep(query: Query): string | undefined {
  if (isLegacy(query)) {
    return undefined;
  }
  switch (query.queryType) {
    case 'cql':
      return query.cql?.trim() ? undefined : 'Write a SELECT statement.';
    case 'features':
      return nextFeaturesStep(query);
    case 'list':
      return nextListStep(query);
    default:
      return nextSeriesStep(query);
  }
}

function nextSeriesStep(query: Query): string | undefined {
  const mapping = mappingOf(query);
  if (!mapping) {
    return hasSelector(query) ? nextConditionStep(query) : 'Choose datapoints, a zone, a type or a tag.';
  }
  if (!mapping.name) {
    return 'Choose a table.';
  }
  if (!mapping.time || !mapping.values) {
    return 'Choose the time column and the values.';
  }
  // The editor holds the place of a partition key column with an empty list.
  const open = Object.entries(mapping.where ?? {}).find(([, values]) => toList(values).length === 0);
  return open ? `Choose a value for ${open[0]}.` : nextConditionStep(query);
}

function nextConditionStep({ queryType = 'series', while: condition }: Query): string | undefined {
  if (queryType !== 'series' || !condition) {
    return undefined;
  }
  const given = toList(condition.value).filter(Boolean).length;
  return given < (condition.op === 'between' ? 2 : 1) ? 'Give the condition a value.' : undefined;
}

function nextListStep(query: Query): string | undefined {
  if (query.of === 'tagValues' && !query.tag) {
    return 'Choose a tag.';
  }
  if (query.of === 'keys' && !(mappingOf(query)?.name && query.column)) {
    return 'Choose a table and a key column.';
  }
  return undefined;
}

function nextFeaturesStep(query: Query): string | undefined {
  if (!query.layer) {
    return 'Choose a layer.';
  }
  if (needsTrack(query) && !query.track) {
    return 'Choose the property that names a track.';
  }
  if (toList(query.aggregate).some((name) => name !== 'count') && !query.property) {
    return 'Choose the property to aggregate.';
  }
  return undefined;
}
