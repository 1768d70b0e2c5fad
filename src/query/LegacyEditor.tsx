import { Alert } from '@grafana/ui';

import { binder } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { statementKey } from '../source/legacy';
import { LegendField } from './AggregateRows';
import { CqlField } from './CqlField';
import type { PartProps } from './props';

/** Edits a query of hadesarchitect-cassandra-datasource in its own terms, since only the back end translates them. */
export function LegacyEditor(props: PartProps) {
  const { value: query, source } = props;
  const bind = binder(props);
  const key = statementKey(query);
  return (
    <>
      <Alert severity="info" title="This query was saved by another Cassandra plugin" bottomSpacing={0}>
        It runs as it is. For buckets and aggregates, choose CQL above, which starts from the same statement, or Series.
      </Alert>
      {key ? (
        <CqlField source={source} {...bind(key)} />
      ) : (
        <Row>
          <TextField label="Keyspace" {...bind('keyspace')} />
          <TextField
            label="Table"
            {...bind('table')}
            value={typeof query.table === 'string' ? query.table : undefined}
          />
          <TextField label="Time column" {...bind('columnTime')} />
          <TextField label="Value column" {...bind('columnValue')} />
          <TextField label="ID column" {...bind('columnId')} />
          <TextField label="IDs" hint="Separated by commas." grow {...bind('valueId')} />
          <SwitchField label="Allow filtering" {...bind('filtering')} />
          <SwitchField label="Instant" {...bind('instant')} />
        </Row>
      )}
      {key !== 'query' && (
        <Row>
          <LegendField {...props} />
        </Row>
      )}
    </>
  );
}
