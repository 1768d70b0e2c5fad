import { getBackendSrv, isFetchError } from '@grafana/runtime';
import { fromEvent, lastValueFrom, NEVER, takeUntil } from 'rxjs';

import { type List, type Scalar } from './loose';
import type { Mapping, Selectors } from './query';
import { RequestError } from './RequestError';

export interface Datapoint {
  name: string;
  description?: string;
  type?: string;
  unit?: string;
  zone?: string;
  tags?: Record<string, string>;
  visibility?: string;
  bucket?: string;
  retention?: string;
  watchdog?: string;
  min?: Scalar;
  max?: Scalar;
  deadband?: Scalar;
  sampleInterval?: string;
  minInterval?: string;
  formula?: string;
  inputs?: Record<string, string | Selectors>;
  states?: string[];
  counter?: Record<string, Scalar>;
}

export interface Zone {
  name: string;
  description?: string;
  attributes?: Record<string, unknown>;
  visibility?: string;
}

export interface Layer {
  name: string;
  track?: string;
  retention?: string;
  indexes?: string[];
  timeBin?: string;
  level?: Scalar;
  compaction?: string;
  serverFunctions?: boolean;
}

/** The fields to set. Null clears one. */
export type Changes = Record<string, unknown>;

export interface Column {
  name: string;
  type: string;
  kind: 'partition_key' | 'clustering' | 'static' | 'regular';
}

export interface Proposal {
  table: Mapping;
  doubts: string[] | null;
  suggested?: { settledAfter?: string; evidence?: string };
}

export interface Schema {
  keyspace: string;
  state: 'missing' | 'incomplete' | 'outdated' | 'ready';
  cql: string;
}

export interface Permissions {
  write: boolean;
  delete: boolean;
}

export type WriteRoute = 'readings' | 'features';

/** How a body was read, in the parameters that read another in the same way. */
export interface Read {
  format?: string;
  delimiter?: string;
  header?: Scalar;
  time?: string[];
  value?: string[];
  series?: string[];
  decimal?: string;
  timezone?: string;
  dateOrder?: string;
  precision?: string;
  timeFormat?: string;
  each?: string;
}

export interface WriteOptions extends Read {
  charset?: string;
  dryRun?: boolean;

  datapoint?: string;
  prefix?: string;
  force?: boolean;
  allowFuture?: boolean;

  layer?: string;
  id?: string;
  visibility?: string;
  track?: string;
  latitude?: string;
  longitude?: string;
  wkt?: string;
  skipInvalid?: boolean;
}

/** What became of a body, or in a dry run what would. */
export interface Receipt {
  stored: number;
  empty?: number;
  replaced?: number;
  expired?: number;
  late?: number;
  filtered?: Record<string, number> | null;
  skipped?: Record<string, number>;
  firstSkipped?: string;
  columns?: string[];
  /** The columns that were not read, and those of them that hold no value. */
  ignored?: string[];
  blank?: string[];
  /** The line of the first row below a header. */
  firstRow?: number;
  /** The rows at the end that lie in an hour which a clock change repeats. */
  unfinished?: number;
  read?: Read;
  preview?: Array<SeriesPreview | FeaturePreview>;

  // Of features only.
  from?: string;
  to?: string;
  suggested?: { time?: string[] };
  /** Those that the caller's labels would not show. */
  hidden?: number;
}

export interface SeriesPreview {
  datapoint: string;
  unit?: string;
  count: number;
  from: string;
  to: string;
  readings?: Array<{ value: number; state?: string }> | null;
}

export interface FeaturePreview {
  id: string;
  time?: string;
  type: string;
  latitude: number;
  longitude: number;
}

interface FeatureCollection {
  features: Array<{ properties: object | null }>;
}

type Parameters = Record<string, List | boolean | undefined>;

/** More than a store can hold, so that a search for one name is never cut short. */
const maxDatapoints = 1_000_000;

/** The back end's resource routes. The settings page needs them too, and has no DataSource. */
export class Resources {
  constructor(private readonly uid: string) {}

  permissions = () => this.call<Permissions>('GET', 'permissions');
  /** Whether the user's labels satisfy a visibility. */
  sees = async (visibility: string) => (await this.call<{ sees: boolean }>('GET', 'permissions', { visibility })).sees;
  schema = () => this.call<Schema>('GET', 'schema');
  setup = () => this.call<Schema>('POST', 'setup');

  keyspaces = () => this.call<string[]>('GET', 'keyspaces');
  tables = (keyspace?: string) => this.call<string[]>('GET', 'tables', { keyspace });
  columns = (keyspace?: string, table?: string) => this.call<Column[]>('GET', 'columns', { keyspace, table });
  mapping = (keyspace?: string, table?: string) => this.call<Proposal>('GET', 'mapping', { keyspace, table });
  forget = () => this.call<{ forgotten: number }>('DELETE', 'cache');

  datapoints = (q: string, limit: number) => this.call<Datapoint[]>('GET', 'datapoints', { q, limit });
  datapoint = async (name: string) => (await this.datapoints(name, maxDatapoints)).find((found) => found.name === name);
  saveDatapoint = (changes: Changes, force?: boolean) => this.call<unknown>('PUT', 'datapoints', { force }, changes);
  changeDatapoints = (where: Selectors, set: Changes, force?: boolean) =>
    this.call<unknown>('PATCH', 'datapoints', { force }, { where, set });
  renameDatapoint = (from: string, to: string) => this.call<unknown>('POST', 'datapoints/rename', {}, { from, to });
  deleteDatapoint = (name: string) => this.call<unknown>('DELETE', 'datapoints', { name });
  deleteReadings = (datapoint: string, from: number, to: number) =>
    this.call<unknown>('DELETE', 'readings', { datapoint, from, to });

  zone = async (name: string) => (await this.call<Zone[]>('GET', 'zones')).find((found) => found.name === name);
  saveZone = (changes: Changes) => this.call<unknown>('PUT', 'zones', {}, changes);
  deleteZone = (name: string) => this.call<unknown>('DELETE', 'zones', { name });

  layer = async (name?: string) => (await this.call<Layer[]>('GET', 'layers')).find((found) => found.name === name);
  saveLayer = (changes: Changes, force?: boolean) => this.call<unknown>('PUT', 'layers', { force }, changes);
  /** A layer has no schema, so a few of its features stand for it. One that does not exist yet has no properties. */
  properties = async (layer?: string): Promise<string[]> => {
    if (!(await this.layer(layer))) {
      return [];
    }
    const { features } = await this.call<FeatureCollection>('GET', 'features', { layer, limit: 20 });
    return [...new Set(features.flatMap(({ properties }) => Object.keys(properties ?? {})))].sort();
  };
  deleteLayer = (name: string) => this.call<unknown>('DELETE', 'layers', { name });

  write = (route: WriteRoute, options: WriteOptions, body: Blob, signal: AbortSignal) =>
    this.call<Receipt>('POST', route, { ...options }, body, signal);

  private async call<T>(
    method: string,
    route: string,
    parameters: Parameters = {},
    data?: object,
    signal?: AbortSignal
  ): Promise<T> {
    signal?.throwIfAborted();
    const search = new URLSearchParams(
      Object.entries(parameters).flatMap(([name, values]) =>
        [values ?? []].flat().map((value) => [name, String(value)])
      )
    );
    try {
      const response = await lastValueFrom(
        getBackendSrv()
          .fetch<T>({
            method,
            url: `/api/datasources/uid/${this.uid}/resources/${route}?${search.toString()}`,
            data,
            headers: data instanceof Blob ? { 'Content-Type': 'text/plain; charset=utf-8' } : undefined,
            // Each caller shows its error where it arose.
            showErrorAlert: false,
            showSuccessAlert: false,
            hideFromInspector: true,
          })
          .pipe(takeUntil(signal ? fromEvent(signal, 'abort') : NEVER)) // unsubscribing aborts the request
      );
      return response.data;
    } catch (cause) {
      signal?.throwIfAborted();
      // Grafana gives a request that got no answer the status -1, or none.
      const status = isFetchError(cause) ? Math.max(cause.status, 0) : 0;
      throw new RequestError(status === 0 ? 'Grafana did not answer' : messageOf(cause), status, { cause });
    }
  }
}

export function messageOf(error: unknown): string {
  if (isFetchError<{ error?: string; message?: string } | undefined>(error)) {
    return error.data?.error ?? error.data?.message ?? `The request failed with status ${error.status}`;
  }
  return error instanceof Error ? error.message : 'The request failed';
}
