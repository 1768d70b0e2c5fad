import {
  type AdHocVariableFilter,
  CoreApp,
  type CustomVariableSupport,
  type DataFrame,
  type DataQueryRequest,
  type DataQueryResponse,
  LoadingState,
  type PanelData,
  rangeUtil,
  type TimeRange,
} from '@grafana/data';
import type { DataQuery } from '@grafana/schema';
import { useEffect, useState } from 'react';
import { lastValueFrom } from 'rxjs';

import type { Annotation, Dashboard, Variable } from './model';
import type { Source } from './plugin';
import { variableStates } from './templates';

export const all = '$__all';

/** What a dashboard's queries run in. A new one runs them all again. */
export interface Scene {
  source: Source;
  range: TimeRange;
  timezone: string;
  filters: AdHocVariableFilter[];
  variables: Array<{ options: Array<{ value: string; label: string }>; chosen: string[]; error?: string }>;
  annotations: Array<{ frames: DataFrame[]; filter?: Annotation['filter'] }>;
}

function requestFor({ range, timezone, filters }: Scene, targets: DataQuery[]): DataQueryRequest {
  const maxDataPoints = 1000;
  const { interval, intervalMs } = rangeUtil.calculateInterval(range, maxDataPoints);
  const scopedVars = { __interval: { value: interval } };
  const [app, startTime] = [CoreApp.Dashboard, Date.now()];
  return {
    requestId: '',
    app,
    startTime,
    targets,
    range,
    timezone,
    filters,
    maxDataPoints,
    interval,
    intervalMs,
    scopedVars,
  };
}

/** Settles the variables in their order, since each may use those before it, and then the annotations. */
export async function makeScene(
  source: Source,
  { time, timezone = 'browser', templating, annotations }: Omit<Dashboard, 'panels'>
): Promise<Scene> {
  const variables = templating?.list ?? [];
  const filters = variables.flatMap((variable) => variable.filters ?? []);
  const scene: Scene = {
    source,
    range: rangeUtil.convertRawToRange(time, timezone),
    timezone,
    filters,
    variables: [],
    annotations: [],
  };
  for (const variable of variables) {
    scene.variables.push(await settle(scene, variable));
  }
  for (const { enable, builtIn, target, filter } of annotations?.list ?? []) {
    if (enable && !builtIn && target) {
      const response = await lastValueFrom(source.query(requestFor(scene, [target])));
      scene.annotations.push({ frames: framesOf(response), filter });
    }
  }
  return scene;
}

async function settle(scene: Scene, variable: Variable): Promise<Scene['variables'][number]> {
  const { options, error } = await optionsOf(scene, variable);
  const values = options.map(({ value }) => value);
  const offered = variable.includeAll ? [{ value: all, label: 'All' }, ...options] : options;
  const kept = [variable.current?.value ?? []]
    .flat()
    .filter((value) => offered.some((option) => option.value === value));
  const chosen = kept.length > 0 ? kept : offered.slice(0, 1).map(({ value }) => value);
  const everything = variable.allValue ? { raw: variable.allValue } : values;
  if (variable.type !== 'adhoc') {
    variableStates.set(variable.name, {
      value: chosen.includes(all) ? everything : variable.multi ? chosen : (chosen[0] ?? ''),
      options: offered.map(({ value, label }) => ({ value, text: label })),
    });
  }
  return { options: offered, chosen, error };
}

async function optionsOf(scene: Scene, { type, query, options, current }: Variable) {
  if (type !== 'query') {
    const text = typeof query === 'string' ? query : '';
    const written = {
      datasource: [scene.source.uid],
      textbox: [String(current?.value ?? text)],
      constant: [text],
    }[type];
    const listed = written ? undefined : options;
    const values = listed?.length
      ? listed
      : (written ?? text.split(',')).map((value) => ({ value: value.trim(), text: undefined }));
    return { options: values.map(({ value, text }) => ({ value, label: text ?? value })) };
  }
  const support = scene.source.variables as CustomVariableSupport<Source>;
  const response = await lastValueFrom(support.query(requestFor(scene, [query as DataQuery])));
  const [values = [], texts = []] = framesOf(response)[0]?.fields.map((field) => field.values.map(String)) ?? [];
  return {
    options: values.map((value, i) => ({ value, label: texts[i] ?? value })),
    error: response.errors?.[0]?.message,
  };
}

function framesOf(response: DataQueryResponse): DataFrame[] {
  return response.data as DataFrame[];
}

/** Runs the queries whenever they or the scene change, and cancels those that are overtaken. */
export function useData(scene: Scene, targets?: DataQuery[], timeFrom?: string): PanelData {
  // Editors take the dashboard's time zone from the request, so it is there before the first answer.
  const [data, setData] = useState<PanelData>(() => ({
    state: LoadingState.Loading,
    series: [],
    timeRange: scene.range,
    request: requestFor(scene, targets ?? []),
  }));
  useEffect(() => {
    const timeRange = timeFrom ? rangeUtil.convertRawToRange({ from: `now-${timeFrom}`, to: 'now' }) : scene.range;
    const request = requestFor({ ...scene, range: timeRange }, targets ?? []);
    const done = { state: LoadingState.Done, timeRange, request };
    const subscription = scene.source.query(request).subscribe({
      next: (response) => setData({ ...done, series: framesOf(response), errors: response.errors }),
      error: ({ message }: Error) => setData({ ...done, series: [], errors: [{ message }] }),
    });
    return () => subscription.unsubscribe();
  }, [scene, targets, timeFrom]);
  return data;
}
