import { binder } from '../fields/bind';
import { RadioField } from '../fields/inputs';
import { Note, Row } from '../fields/layout';
import { MultiField } from '../fields/pickers';
import { AggregateRows, unaggregated } from './AggregateRows';
import { CqlField } from './CqlField';
import type { PartProps } from './props';

export function CqlEditor(props: PartProps) {
  const { value: query, onChange, source } = props;
  const bind = binder(props);
  const rowsOnly = {
    ...unaggregated,
    labels: undefined,
    thin: undefined,
    carry: undefined,
    maxHold: undefined,
    while: undefined,
  };
  return (
    <>
      <CqlField source={source} {...bind('cql')} />
      <Row>
        <RadioField
          label="Format"
          hint="As time series, number columns become series, and the other columns their labels."
          options={[
            { value: 'table', label: 'Table' },
            { value: 'series', label: 'Time series' },
          ]}
          value={query.format ?? 'table'}
          onChange={(format) => onChange({ ...query, ...rowsOnly, format })}
        />
        {query.format === 'series' && (
          <MultiField
            label="Labels"
            placeholder="The text columns"
            hint="Number columns that name a series, such as an id."
            options={[]}
            custom
            {...bind('labels')}
          />
        )}
      </Row>
      {query.format === 'series' && <AggregateRows {...props} />}
    </>
  );
}

/** For variables and annotations, which take the rows as they are. */
export function CqlRowsEditor({ help, ...props }: PartProps & { help: string }) {
  return (
    <>
      <CqlField source={props.source} {...binder(props)('cql')} />
      <Note>{help}</Note>
    </>
  );
}
