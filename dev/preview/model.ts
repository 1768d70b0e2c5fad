import type { AdHocVariableFilter, DataTransformerConfig, FieldConfigSource, RawTimeRange } from '@grafana/data';
import type { DataQuery } from '@grafana/schema';

// The parts of Grafana's dashboard JSON that the preview follows.

export interface Panel {
  id?: number;
  type: string;
  title: string;
  description?: string;
  gridPos: { x: number; y: number; w: number; h: number };
  timeFrom?: string;
  targets?: DataQuery[];
  fieldConfig?: FieldConfigSource;
  transformations?: DataTransformerConfig[];
}

export interface Variable {
  type: string;
  name: string;
  label?: string;
  query?: DataQuery | string;
  options?: Array<{ value: string; text?: string }>;
  multi?: boolean;
  includeAll?: boolean;
  allValue?: string;
  current?: { value?: string | string[] };
  filters?: AdHocVariableFilter[];
}

export interface Annotation {
  name: string;
  enable?: boolean;
  builtIn?: number;
  /** The panels that show it, or those that do not. */
  filter?: { ids: number[]; exclude?: boolean };
  target?: DataQuery;
}

export interface Dashboard {
  time: RawTimeRange;
  timezone?: string;
  refresh?: string;
  panels: Panel[];
  templating?: { list: Variable[] };
  annotations?: { list: Annotation[] };
}

/** A graph and a stat of one datapoint, or else one graph to start a query in. */
export function scratchDashboard(datapoint: string | null): Dashboard {
  const time = { from: 'now-24h', to: 'now' };
  const panel = (type: string, title: string, x: number, w: number, query: object): Panel => ({
    type,
    title,
    gridPos: { x, y: 0, w, h: 12 },
    targets: [{ refId: 'A', ...query }],
  });
  if (!datapoint) {
    return { time, panels: [panel('timeseries', 'New panel', 0, 24, {})] };
  }
  return {
    time,
    panels: [
      panel('timeseries', datapoint, 0, 18, { queryType: 'series', datapoints: [datapoint] }),
      panel('stat', 'Latest', 18, 6, { queryType: 'latest', datapoints: [datapoint] }),
    ],
  };
}
