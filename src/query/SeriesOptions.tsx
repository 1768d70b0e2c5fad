import { binder, withEntry } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Fields, Folded, summarize } from '../fields/layout';
import { MultiField, SelectField } from '../fields/pickers';
import type { Field } from '../source/applicable';
import { fromArray, isOn, type Scalar } from '../source/loose';
import { described } from './options';
import type { PartProps } from './props';

const fills = [
  ...described({
    null: 'A gap',
    none: 'Leave the window out',
    previous: 'The last reading',
    linear: 'A line between the windows beside it',
  }),
  { value: '0', description: 'Or type any number' },
];

const edges = described({ clip: 'Cut them to the range', whole: 'Read past the range', drop: 'Leave out if partial' });

const origins = described({
  '1970-01-01T06:00': 'Days from six, as for gas',
  '1970-01-04': 'Weeks from Sunday',
  '1970-04-01': 'Years from April',
});

const shifts = described({
  '0': 'The present',
  '1d': 'The day before',
  '1w': 'The week before',
  '52w': 'A year before, on the same weekday',
  '1y': 'The year before',
});

/** The fields of a series query that most people leave alone. */
export function SeriesOptions(props: PartProps) {
  const { value: query, place } = props;
  const uses = (field: Field) => props.uses(field) && !(field === 'thin' && place === 'rule');
  if (!uses('shift') && !uses('fill')) {
    return null;
  }
  const bind = binder(props);
  const counter = (key: 'rollover' | 'maxRate') => ({
    value: query.counter?.[key],
    onChange: (value?: Scalar) => bind('counter').onChange(withEntry(query.counter, key, value)),
  });
  const summary = summarize({
    Thin: uses('thin') && isOn(query.thin),
    Carry: uses('carry') && isOn(query.carry),
    Fill: uses('fill') && query.fill,
    Edges: uses('edges') && query.edges,
    Origin: uses('origin') && query.origin,
    Shift: uses('shift') && query.shift,
    'Max hold': uses('maxHold') && query.maxHold,
    'Steps not spread': uses('spread') && !isOn(query.spread ?? true),
    Rollover: uses('counter') && query.counter?.rollover,
    'Max rate': uses('counter') && query.counter?.maxRate,
  });
  return (
    <Folded title="Options" summary={summary}>
      <Fields>
        {uses('thin') && (
          <SwitchField
            label="Thin"
            hint="With more readings than the panel can draw, keeps each interval's first, lowest, highest and last."
            {...bind('thin')}
          />
        )}
        {uses('carry') && (
          <SwitchField label="Carry" hint="Starts with the value held from before the range." {...bind('carry')} />
        )}
        {uses('fill') && (
          <>
            <SelectField
              label="Fill"
              hint="The value of a window without one."
              placeholder={place === 'rule' ? 'none' : 'null'}
              options={fills}
              variables
              width={16}
              {...bind('fill')}
            />
            <SelectField
              label="Edges"
              hint="The first and the last window."
              placeholder="clip"
              options={edges}
              width={14}
              {...bind('edges')}
            />
            <SelectField
              label="Windows from"
              hint="A date and time at which a window starts."
              placeholder="The calendar"
              options={origins}
              variables
              width={24}
              {...bind('origin')}
            />
          </>
        )}
        {uses('shift') && (
          <MultiField
            label="Shift"
            hint="Reads this much earlier, and draws it at the panel's times. Add 0 to draw the present beside it."
            placeholder="None"
            options={shifts}
            variables
            width={18}
            value={query.shift}
            onChange={(chosen) => bind('shift').onChange(fromArray(chosen))}
          />
        )}
        {uses('maxHold') && (
          <TextField
            label="Max hold"
            hint="How long a reading holds, such as 1h."
            placeholder="Watchdog"
            width={14}
            {...bind('maxHold')}
          />
        )}
        {uses('counter') && (
          <>
            <TextField
              label="Rollover"
              hint="The count at which the meter starts again from zero, such as 100000. By default, the datapoint's."
              width={14}
              {...counter('rollover')}
            />
            <TextField
              label="Max rate"
              hint="The most that the meter can count in an hour. A greater step counts nothing. By default, the datapoint's."
              width={14}
              {...counter('maxRate')}
            />
            <SwitchField
              label="Spread steps"
              hint="Divides each step among the windows that it covers. Turn it off for a counter of rare events."
              byDefault
              value={query.spread}
              onChange={(spread) => bind('spread').onChange(spread ? undefined : false)}
            />
          </>
        )}
      </Fields>
    </Folded>
  );
}
