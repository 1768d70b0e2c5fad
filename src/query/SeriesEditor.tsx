import { binder } from '../fields/bind';
import { RadioField, TextField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { mappingOf } from '../source/query';
import { AggregateRows, LegendField } from './AggregateRows';
import type { PartProps } from './props';
import { noSelectors, SelectorFields } from './SelectorFields';
import { TableRows } from './TableRows';

export function SeriesEditor(props: PartProps) {
  return (
    <>
      <SourceRows {...props} />
      <AggregateRows {...props} />
    </>
  );
}

export function LatestEditor(props: PartProps) {
  const { show = 'value', format } = props.value;
  const bind = binder(props);
  return (
    <>
      <SourceRows {...props} />
      <Row>
        <RadioField
          label="Show"
          hint="Age is the seconds since the last reading. Overdue is 1 where the watchdog has run out, and 0 elsewhere."
          options={[
            { value: 'value', label: 'Value' },
            { value: 'age', label: 'Age' },
            { value: 'overdue', label: 'Overdue' },
          ]}
          value={show}
          onChange={(chosen) => bind('show').onChange(chosen === 'value' ? undefined : chosen)}
        />
        <RadioField
          label="Format"
          options={[
            { value: 'series', label: 'A series each' },
            { value: 'table', label: 'One table' },
          ]}
          value={format ?? 'series'}
          onChange={(chosen) => bind('format').onChange(chosen === 'series' ? undefined : chosen)}
        />
        <TextField
          label="Max age"
          hint="An older reading gives no data. Such as 15m."
          placeholder="No limit"
          {...bind('maxAge')}
        />
        <LegendField {...props} />
      </Row>
    </>
  );
}

export function SilencesEditor(props: PartProps) {
  return (
    <Row>
      <SelectorFields {...props} />
      <TextField
        label="Longer than"
        hint="The shortest gap to show, such as 2h. By default, each datapoint's watchdog."
        placeholder="Watchdog"
        {...binder(props)('longerThan')}
      />
    </Row>
  );
}

function SourceRows(props: PartProps) {
  const { value: query, onChange, source } = props;
  const mapping = mappingOf(query);
  const from = (
    <RadioField
      label="From"
      hint="The plugin's own store, or a table that you already have."
      options={[
        { value: 'store', label: 'Store' },
        { value: 'table', label: 'Table' },
      ]}
      value={mapping ? 'table' : 'store'}
      onChange={(chosen) =>
        onChange({
          ...query,
          ...noSelectors,
          table: chosen === 'table' ? { keyspace: source.defaultKeyspace } : undefined,
        })
      }
    />
  );
  return mapping ? (
    <TableRows source={source} value={mapping} onChange={binder(props)('table').onChange} lead={from} />
  ) : (
    <Row>
      {from}
      <SelectorFields {...props} />
    </Row>
  );
}
