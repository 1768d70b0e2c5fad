import {
  type AdHocVariableFilter,
  CoreApp,
  type DataFrame,
  type DataQueryRequest,
  type DataSourceGetTagKeysOptions,
  type DataSourceGetTagValuesOptions,
  type DataSourceInstanceSettings,
  getDefaultTimeRange,
  type MetricFindValue,
  type ScopedVars,
  type TimeRange,
} from '@grafana/data';
import { DataSourceWithBackend, getTemplateSrv } from '@grafana/runtime';
import { defer, lastValueFrom } from 'rxjs';

import { fieldsOf } from './applicable';
import { interpolate } from './interpolate';
import { isLegacy, mappingOf, type Query, typeOf } from './query';
import { Resources } from './resources';
import type { Settings } from './settings';
import { Templates } from './Templates';
import { ianaZone } from './timezone';
import { unfinished } from './unfinished';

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
    return unfinished(query) === undefined;
  }

  override query(request: DataQueryRequest<Query>) {
    const zone = ianaZone(request.timezone);
    const scopedVars = { ...request.scopedVars, __timezone: { text: zone, value: zone } };
    // Variables and annotations do not pass through filterQuery on their own.
    const targets = request.targets.filter((query) => this.filterQuery(query));
    return defer(() => super.query({ ...request, targets, scopedVars }));
  }

  override applyTemplateVariables(query: Query, scope: ScopedVars, filters?: AdHocVariableFilter[]): Query {
    const filled = interpolate(query, new Templates(getTemplateSrv(), scope));
    if (!filters?.length || !takesFilters(query)) {
      return filled;
    }
    const adhocFilters = filters.map(({ key, operator, value, values }) => ({ key, operator, value, values }));
    return { ...filled, adhocFilters };
  }

  override getTagKeys(options?: DataSourceGetTagKeysOptions<Query>): Promise<MetricFindValue[]> {
    return this.filterChoices({ of: 'tagKeys' }, options);
  }

  override getTagValues(options: DataSourceGetTagValuesOptions<Query>): Promise<MetricFindValue[]> {
    return this.filterChoices({ of: 'tagValues', tag: options.key }, options);
  }

  /** Runs a list query, for suggestions. */
  async list(query: Partial<Query>, range: TimeRange = getDefaultTimeRange()): Promise<string[]> {
    const response = await lastValueFrom(
      this.query({
        targets: [{ ...query, refId: 'list', queryType: 'list' }],
        requestId: '', // requests that share an id cancel each other
        app: CoreApp.Unknown,
        range,
        timezone: 'utc',
        interval: '1m',
        intervalMs: 60_000,
        scopedVars: {},
        startTime: Date.now(),
        hideFromInspector: true,
      })
    );
    // A refused request, unlike a failed query, is reported only in the deprecated field.
    const error = response.errors?.[0] ?? response.error;
    if (error) {
      throw new Error(error.message);
    }
    return (response.data as DataFrame[]).flatMap((frame) => frame.fields[0]?.values.map(String) ?? []);
  }

  /** Asks the store and each table that the dashboard reads. One that lacks a label does not hide the others' answers. */
  private async filterChoices(list: Partial<Query>, options?: DataSourceGetTagKeysOptions<Query>) {
    const queries = options?.queries?.filter((query) => takesFilters(query) && this.filterQuery(query)) ?? [];
    const tables = new Map(queries.map(mappingOf).map((table) => [JSON.stringify(table), table]));
    const asked = (tables.size > 0 ? [...tables.values()] : [undefined]).map((table) =>
      this.list({ ...list, table }, options?.timeRange)
    );
    const answers = await Promise.allSettled(asked);
    const failure = answers.find((answer) => answer.status === 'rejected');
    const texts = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    if (failure && texts.length === 0) {
      throw failure.reason;
    }
    return [...new Set(texts)].sort().map((text) => ({ text }));
  }
}

function takesFilters(query: Query): boolean {
  return !isLegacy(query) && typeOf(query) !== 'list' && fieldsOf(query).includes('adhocFilters');
}
