import type { AdHocVariableFilter } from '@grafana/data';
import type { DataQuery } from '@grafana/schema';

import { type Flag, type List, type Scalar, toList } from './loose';

export type QueryType = 'series' | 'latest' | 'silences' | 'cql' | 'list' | 'features' | 'rows';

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
  text?: Flag;
  labels?: List;
  names?: Record<string, Record<string, string>>;
  latitude?: string;
  longitude?: string;
  settledAfter?: string;
  where?: Record<string, List>;
  ignore?: List;
  allowScan?: Flag;
  latest?: { name?: string; bucket?: Scalar };
}

/** A test of another datapoint, of the series' own value, or of the clock. */
export interface Condition {
  datapoint?: string;
  op?: string;
  value?: List;
  hours?: List;
  weekdays?: List;
  months?: List;
  not?: Flag;
}

/** A step of `then`. The keys that it has tell its kind. */
export interface Step {
  expr?: string;
  inputs?: Record<string, string>;
  unit?: string;
  pivot?: string;
  aggregate?: List;
  window?: string;
  per?: List;
  moving?: string;
  combine?: string;
  by?: List;
  partial?: Flag;
  cumulative?: Flag;
  top?: Scalar;
  bottom?: Scalar;
  of?: string;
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
  ignoreUnknown?: Flag;
  alias?: string;
  format?: string;

  thin?: Flag;
  carry?: Flag;
  aggregate?: List;
  window?: string;
  timezone?: string;
  origin?: string;
  shift?: List;
  edges?: string;
  fill?: Scalar;
  maxHold?: string;
  spread?: Flag;
  counter?: { rollover?: Scalar; maxRate?: Scalar };
  while?: Condition | Condition[];
  combine?: string;
  by?: List;
  partial?: Flag;
  then?: Step | Step[];

  show?: List;
  pivot?: string;
  maxAge?: string;
  longerThan?: string;

  cql?: string;
  labels?: List;
  variables?: Record<string, string[]>;
  lookBack?: string;

  columns?: List;
  search?: string;
  limit?: Scalar;
  body?: string;
  level?: string;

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
  within?: string;
  maxGap?: string;
  radius?: Scalar;
}

/** The type of one of our own queries. */
export function typeOf({ queryType }: Query): QueryType {
  return (queryType || 'series') as QueryType;
}

/** Whether the other plugin saved it. Its early versions saved no queryType. */
export function isLegacy(query: Query): boolean {
  if (query.queryType) {
    return ['query', 'alert'].includes(query.queryType);
  }
  const texts = [query.query, query.target, query.table, query.columnValue];
  return query.rawQuery !== undefined || texts.some((field) => typeof field === 'string');
}

/** The query with only what Grafana keeps in it. */
export function restarted({ refId, datasource, hide, key }: Query): Query {
  return { refId, datasource, hide, key };
}

/** A variable's query is empty text when it is new, and may be CQL text when the other plugin saved it. */
export function variableQuery(saved: Query | string): Query {
  const refId = 'variable';
  const query: Query = typeof saved === 'string' ? { refId, query: saved || undefined } : saved;
  const statement = query.query ?? (isLegacy(query) ? query.target : undefined);
  return statement === undefined
    ? { ...query, refId: query.refId || refId, queryType: query.queryType ?? 'list' }
    : { refId, query: statement };
}

export function mappingOf(query: Query): Mapping | undefined {
  return typeof query.table === 'object' ? query.table : undefined;
}

/** The types that choose series, from the store or from a table. */
export const seriesTypes: QueryType[] = ['series', 'latest', 'silences'];

export function selectsFromStore(query: Query): boolean {
  return !query.table && !isLegacy(query) && seriesTypes.includes(typeOf(query));
}

/** Whether a features query is about stops or visits, rather than the features themselves. */
export function findsStays({ format }: Query): boolean {
  return format === 'stops' || format === 'visits';
}

export function hasSelector({ datapoints, zone, datapointType, tags }: Selectors): boolean {
  return [datapoints, zone, datapointType, ...Object.values(tags ?? {})].some((list) => toList(list).length > 0);
}

/** The pattern that matches this name alone. */
export function escapeWildcards(name: string): string {
  return name.replace(/[\\*]/g, '\\$&');
}

export function conditionKind({ datapoint, op, value }: Condition): 'datapoint' | 'value' | 'clock' {
  if (datapoint !== undefined) {
    return 'datapoint';
  }
  return op === undefined && value === undefined ? 'clock' : 'value';
}

// In the order in which they decide: a step with pivot has expr too, and one with per or moving has aggregate.
const stepKinds = ['pivot', 'expr', 'per', 'moving', 'aggregate', 'combine', 'cumulative', 'top', 'bottom'] as const;

export type StepKind = (typeof stepKinds)[number];

export function stepKind(step: Step): StepKind | undefined {
  return stepKinds.find((key) => step[key] !== undefined);
}
