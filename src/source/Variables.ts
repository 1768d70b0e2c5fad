import {
  createDataFrame,
  CustomVariableSupport,
  type DataFrame,
  type DataQueryRequest,
  type DataQueryResponse,
  FieldType,
} from '@grafana/data';
import { map, type Observable } from 'rxjs';

import { VariableEditor } from '../query/QueryEditor';
import type { DataSource } from './DataSource';
import type { Query } from './query';
import type { Settings } from './settings';

export class Variables extends CustomVariableSupport<DataSource, Query, Query, Settings> {
  editor = VariableEditor;

  constructor(private readonly source: DataSource) {
    super();
  }

  override getDefaultQuery(): Partial<Query> {
    return { queryType: 'list', of: 'datapoints' };
  }

  query(request: DataQueryRequest<Query>): Observable<DataQueryResponse> {
    // Grafana gives a variable's query no refId.
    const targets = request.targets.map((query) => ({ ...query, refId: 'variable' }));
    return this.source
      .query({ ...request, targets })
      .pipe(map((response) => ({ ...response, data: [toOptions(response.data as DataFrame[])] })));
  }
}

/** The first column holds the values, and the second, if any, their texts. Each value comes once, sorted by its text. */
function toOptions(frames: DataFrame[]): DataFrame {
  const texts = new Map<string, string>();
  for (const { fields } of frames) {
    const [values = [], labels = []] = fields.map((field): unknown[] => field.values);
    values.forEach((value, row) => {
      if (value != null) {
        texts.set(spell(value), spell(labels[row] ?? value));
      }
    });
  }
  const collator = new Intl.Collator(undefined, { numeric: true });
  const options = [...texts].sort(([, a], [, b]) => collator.compare(a, b));
  return createDataFrame({
    fields: [
      { name: 'value', type: FieldType.string, values: options.map(([value]) => value) },
      { name: 'text', type: FieldType.string, values: options.map(([, text]) => text) },
    ],
  });
}

function spell(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
