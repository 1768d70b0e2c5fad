import {
  type AdHocVariableFilter,
  CoreApp,
  type DataFrame,
  type DataQueryRequest,
  type DataSourceGetTagValuesOptions,
  type DataSourceInstanceSettings,
  getDefaultTimeRange,
  type MetricFindValue,
  type ScopedVars,
} from '@grafana/data';
import { DataSourceWithBackend } from '@grafana/runtime';
import { defer, lastValueFrom } from 'rxjs';

import { interpolate } from './interpolate';
import { nextStep, type Query, selectsFromStore } from './query';
import { Resources } from './resources';
import type { Settings } from './settings';
import { ianaZone } from './timezone';

export class DataSource extends DataSourceWithBackend<Query, Settings> {
  readonly resources: Resources;
  readonly defaultKeyspace?: string;

  constructor(settings: DataSourceInstanceSettings<Settings>) {
    super(settings);
    this.resources = new Resources(settings.uid);
    this.defaultKeyspace = settings.jsonData.keyspace;
  }

  override getDefaultQuery(app: CoreApp): Partial<Query> {
    return app === CoreApp.UnifiedAlerting ? { queryType: 'latest' } : { queryType: 'series', thin: true };
  }

  override filterQuery(query: Query): boolean {
    return nextStep(query) === undefined;
  }

  override query(request: DataQueryRequest<Query>) {
    const zone = ianaZone(request.timezone);
    const scopedVars = { ...request.scopedVars, __timezone: { text: zone, value: zone } };
    // Variables and annotations do not pass through filterQuery on their own.
    const targets = request.targets.filter((query) => this.filterQuery(query));
    return defer(() => super.query({ ...request, targets, scopedVars }));
  }

  override applyTemplateVariables(query: Query, scope: ScopedVars, filters?: AdHocVariableFilter[]): Query {
    const filled = interpolate(query, scope);
    if (!filters?.length || !selectsFromStore(query)) {
      return filled;
    }
    const adhocFilters = filters.map(({ key, operator, value, values }) => ({ key, operator, value, values }));
    return { ...filled, adhocFilters };
  }

  override getTagKeys(): Promise<MetricFindValue[]> {
    return this.findValues({ of: 'tagKeys' });
  }

  override getTagValues({ key }: DataSourceGetTagValuesOptions<Query>): Promise<MetricFindValue[]> {
    return this.findValues({ of: 'tagValues', tag: key });
  }

  /** Runs a list query, for suggestions. */
  async list(query: Partial<Query>): Promise<string[]> {
    const response = await lastValueFrom(
      this.query({
        targets: [{ ...query, refId: 'list', queryType: 'list' }],
        requestId: '', // requests that share an id cancel each other
        app: CoreApp.Unknown,
        range: getDefaultTimeRange(),
        timezone: 'utc',
        interval: '1m',
        intervalMs: 60_000,
        scopedVars: {},
        startTime: Date.now(),
        hideFromInspector: true,
      })
    );
    const [error] = response.errors ?? [];
    if (error) {
      throw new Error(error.message);
    }
    return (response.data as DataFrame[]).flatMap((frame) => frame.fields[0]?.values.map(String) ?? []);
  }

  private async findValues(query: Partial<Query>): Promise<MetricFindValue[]> {
    return (await this.list(query)).map((text) => ({ text }));
  }
}
