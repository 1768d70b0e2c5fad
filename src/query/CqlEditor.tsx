import { binder } from '../fields/bind';
import { RadioField, TextField } from '../fields/inputs';
import { Note, Row } from '../fields/layout';
import { MultiField } from '../fields/pickers';
import { AggregateRows } from './AggregateRows';
import { CqlField } from './CqlField';
import type { Place } from './draft';
import type { PartProps } from './props';

const formats = [
  { value: 'table', label: 'Table' },
  { value: 'series', label: 'Time series' },
  { value: 'periods', label: 'Periods' },
];

const unusable: Partial<Record<Place, string>> = { rule: 'periods', annotation: 'series' };

const help = {
  panel: undefined,
  rule: 'A rule can take a table only if it has no time, one number column, and text columns that tell its rows apart.',
  variable: 'The first column gives the values, and a second, if any, their texts.',
  annotation: 'Name the columns time and text with AS, and if you like timeEnd, title and tags.',
};

export function CqlEditor(props: PartProps) {
  const { value: query, source, place, uses } = props;
  const bind = binder(props);
  const note = !uses('labels') && help[place];
  return (
    <>
      <CqlField source={source} {...bind('cql')} />
      {note && <Note>{note}</Note>}
      {place !== 'variable' && (
        <Row>
          <RadioField
            label="Format"
            hint="As time series, number columns become series, and the other columns their labels. A table keeps the aggregate of a time series, if it has one."
            options={formats.filter(({ value }) => value === query.format || value !== unusable[place])}
            {...bind('format')}
            value={query.format ?? 'table'}
          />
          {uses('labels') && (
            <MultiField
              label="Labels"
              placeholder="The text columns"
              hint="Number columns that name a series, such as an id."
              options={[]}
              variables
              {...bind('labels')}
            />
          )}
          <TextField
            label="Look back"
            hint="Starts every macro's range this much earlier, such as 1h: for the reading before the range, or for events that began before it."
            placeholder="None"
            {...bind('lookBack')}
          />
        </Row>
      )}
      {uses('aggregate') && <AggregateRows {...props} />}
    </>
  );
}
