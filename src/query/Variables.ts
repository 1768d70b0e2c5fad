import { CustomVariableSupport, type DataFrame, type DataQueryRequest, type DataQueryResponse } from '@grafana/data';
import { map, type Observable } from 'rxjs';

import type { DataSource } from '../source/DataSource';
import { type Query, variableQuery } from '../source/query';
import type { Settings } from '../source/settings';
import { VariableEditor } from './QueryEditor';

export class Variables extends CustomVariableSupport<DataSource, Query, Query, Settings> {
  editor = VariableEditor;

  constructor(private readonly source: DataSource) {
    super();
  }

  override getDefaultQuery(): Partial<Query> {
    return variableQuery('');
  }

  query(request: DataQueryRequest<Query>): Observable<DataQueryResponse> {
    const targets = request.targets
      .map(variableQuery)
      .map((query) => (query.queryType === 'cql' ? { ...query, format: 'list' } : query));
    // Grafana takes a frame without fields, which means no data, for a fault.
    const filled = (frames: DataFrame[]) => frames.filter(({ fields }) => fields.length > 0);
    return this.source
      .query({ ...request, targets })
      .pipe(map((response) => ({ ...response, data: filled(response.data as DataFrame[]) })));
  }
}
