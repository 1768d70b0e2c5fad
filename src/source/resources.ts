import { getBackendSrv, isFetchError } from '@grafana/runtime';
import { lastValueFrom } from 'rxjs';

import { type List, type Scalar } from './loose';
import type { Mapping, Selectors } from './query';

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
}

export interface Column {
  name: string;
  type: string;
  kind: 'partition_key' | 'clustering' | 'static' | 'regular';
}

export interface Proposal {
  table: Mapping;
  doubts: string[] | null;
}

export interface Schema {
  keyspace: string;
  state: 'missing' | 'incomplete' | 'ready';
  version: number;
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
}

/** What became of a body, or in a dry run what would. */
export interface Receipt {
  stored: number;
  empty?: number;
  replaced?: number;
  expired?: number;
  filtered?: Record<string, number> | null;
  skipped?: Record<string, number>;
  firstSkipped?: string;
  ignored?: string[];
  /** The rows at the end that lie in an hour which a clock change repeats. */
  unfinished?: number;
  read?: Read;
  preview?: Array<{
    datapoint: string;
    unit?: string;
    count: number;
    from: string;
    to: string;
    readings: Array<{ value: number }>;
  }>;
}

type Parameters = Record<string, List | boolean | undefined>;

const maxDatapoints = 1_000_000;

/** The back end's resource routes. The settings page needs them too, and has no DataSource. */
export class Resources {
  constructor(private readonly uid: string) {}

  permissions = () => this.call<Permissions>('GET', 'permissions');
  schema = () => this.call<Schema>('GET', 'schema');
  setup = () => this.call<Schema>('POST', 'setup');

  keyspaces = () => this.call<string[]>('GET', 'keyspaces');
  tables = (keyspace?: string) => this.call<string[]>('GET', 'tables', { keyspace });
  columns = (keyspace?: string, table?: string) => this.call<Column[]>('GET', 'columns', { keyspace, table });
  mapping = (keyspace?: string, table?: string) => this.call<Proposal>('GET', 'mapping', { keyspace, table });

  datapoints = (q: string, limit: number) => this.call<Datapoint[]>('GET', 'datapoints', { q, limit });
  datapoint = async (name: string) => (await this.datapoints(name, maxDatapoints)).find((found) => found.name === name);
  saveDatapoint = (changes: Record<string, unknown>) => this.call<unknown>('PUT', 'datapoints', {}, changes);
  deleteDatapoint = (name: string) => this.call<unknown>('DELETE', 'datapoints', { name });
  deleteReadings = (datapoint: string, from: number, to: number) =>
    this.call<unknown>('DELETE', 'readings', { datapoint, from, to });

  sampleFeatures = (layer: string) =>
    this.call<{ features: Array<{ properties: object | null }> }>('GET', 'features', { layer, limit: 20 });
  deleteLayer = (name: string) => this.call<unknown>('DELETE', 'layers', { name });

  write = (route: WriteRoute, options: WriteOptions, body: Blob) =>
    this.call<Receipt>('POST', route, { ...options }, body);

  private async call<T>(method: string, route: string, parameters: Parameters = {}, data?: object): Promise<T> {
    const search = new URLSearchParams(
      Object.entries(parameters).flatMap(([name, values]) =>
        [values ?? []].flat().map((value) => [name, String(value)])
      )
    );
    try {
      const response = await lastValueFrom(
        getBackendSrv().fetch<T>({
          method,
          url: `/api/datasources/uid/${this.uid}/resources/${route}?${search.toString()}`,
          data,
          headers: data instanceof Blob ? { 'Content-Type': 'text/plain; charset=utf-8' } : undefined,
          // Each caller shows its error where it arose.
          showErrorAlert: false,
          showSuccessAlert: false,
          hideFromInspector: true,
        })
      );
      return response.data;
    } catch (cause) {
      throw new Error(messageOf(cause), { cause });
    }
  }
}

export function messageOf(error: unknown): string {
  if (isFetchError<{ error?: string; message?: string } | undefined>(error)) {
    return error.data?.error ?? error.data?.message ?? `The request failed with status ${error.status}`;
  }
  return error instanceof Error ? error.message : 'The request failed';
}
