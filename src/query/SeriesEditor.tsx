import { binder } from '../fields/bind';
import { RadioField, TextField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { MultiField, SelectField } from '../fields/pickers';
import { fromArray, toList } from '../source/loose';
import { AggregateRows, LegendField, PivotField } from './AggregateRows';
import type { PartProps } from './props';
import { SelectorFields } from './SelectorFields';
import { SourceRows } from './SourceRows';

const formats = [
  { value: 'series', label: 'Time series' },
  { value: 'table', label: 'Table of windows', description: 'A row for each series and window' },
  { value: 'periods', label: 'Periods', description: 'A row for each stretch in which the conditions passed' },
];

export function SeriesEditor(props: PartProps) {
  const { value: query, onChange, place } = props;
  const { format = 'series' } = query;
  // A rule and an annotation can each use one format. Another that was saved shows, so that it can be corrected.
  const fixed = place !== 'panel' && format === (place === 'rule' ? 'series' : 'periods');
  return (
    <>
      <ChosenSeries {...props} />
      <AggregateRows {...props}>
        {!fixed && (
          <SelectField
            label="Format"
            options={formats}
            required
            width={19}
            value={format}
            onChange={(chosen) => onChange({ ...query, format: chosen === 'series' ? undefined : chosen })}
          />
        )}
      </AggregateRows>
    </>
  );
}

const shows = [
  { value: 'value', label: 'Value' },
  { value: 'age', label: 'Age' },
  { value: 'overdue', label: 'Overdue' },
];

export function LatestEditor(props: PartProps) {
  const { value: query, onChange, place, uses } = props;
  const bind = binder(props);
  const [first = 'value'] = toList(query.show);
  const table = query.format === 'table' && place !== 'rule';
  const show = {
    label: 'Show',
    hint: 'Age is the seconds since the last reading. Overdue is 1 for a series that has been silent too long, and 0 otherwise.',
    options: shows,
  };
  const only = first === 'value' ? undefined : first;
  return (
    <>
      <ChosenSeries {...props} />
      <Row>
        {place !== 'rule' && (
          <RadioField
            label="Format"
            options={[
              { value: 'series', label: 'A series each' },
              { value: 'table', label: 'One table' },
            ]}
            value={query.format ?? 'series'}
            onChange={(format) =>
              onChange(format === 'table' ? { ...query, format } : { ...query, format: undefined, show: only })
            }
          />
        )}
        {table ? (
          <MultiField
            {...show}
            value={query.show ?? 'value'}
            onChange={(chosen) => bind('show').onChange(fromArray(chosen))}
          />
        ) : (
          <RadioField
            {...show}
            value={first}
            onChange={(one) => bind('show').onChange(one === 'value' ? undefined : one)}
          />
        )}
        {table && <PivotField {...props} />}
        {uses('longerThan') && (
          <TextField
            label="Overdue after"
            hint="For a series without a watchdog."
            placeholder="24h"
            width={15}
            {...bind('longerThan')}
          />
        )}
        <TextField
          label="Max age"
          hint="An older reading gives no data. Such as 15m."
          placeholder="No limit"
          width={12}
          {...bind('maxAge')}
        />
        <LegendField {...props} />
      </Row>
    </>
  );
}

export function SilencesEditor(props: PartProps) {
  return (
    <>
      <ChosenSeries {...props} />
      <Row>
        <TextField
          label="Longer than"
          hint="The shortest gap to show, such as 2h."
          placeholder={props.value.table ? '24h' : 'Watchdog, or 24h'}
          width={20}
          {...binder(props)('longerThan')}
        />
      </Row>
    </>
  );
}

function ChosenSeries(props: PartProps) {
  return (
    <SourceRows {...props}>
      <SelectorFields {...props} />
    </SourceRows>
  );
}
