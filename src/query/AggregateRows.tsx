import type { PropsWithChildren } from 'react';

import { binder } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { MultiField, SelectField } from '../fields/pickers';
import { isOn } from '../source/loose';
import { mappingOf, typeOf } from '../source/query';
import { timezones } from '../source/timezone';
import { Conditions } from './Conditions';
import { aggregates, aggregatesNamed, combinations, labelChoices, wholeRange, windowSizes } from './options';
import type { PartProps } from './props';
import { SeriesOptions } from './SeriesOptions';
import { Steps } from './Steps';

/** All that is done to series once they are read. The children end the first row. */
export function AggregateRows({ children, ...props }: PropsWithChildren<PartProps>) {
  const text = typeOf(props.value) === 'series' && isOn(mappingOf(props.value)?.text);
  return (
    <>
      <Row>
        <MultiField
          label="Aggregate"
          placeholder={props.uses('carry') ? 'None: the readings' : 'None'}
          options={text ? aggregatesNamed('first', 'last', 'count', 'duration', 'starts') : aggregates}
          variables
          width={24}
          {...binder(props)('aggregate')}
        />
        <WindowFields {...props} />
        <CombineFields {...props} />
        <LegendField {...props} />
        {children}
        <PivotField {...props} />
      </Row>
      <ShapingBands {...props} />
    </>
  );
}

export function ShapingBands(props: PartProps) {
  return (
    <>
      <SeriesOptions {...props} />
      {props.uses('while') && <Conditions {...props} />}
      {props.uses('then') && <Steps {...props} />}
    </>
  );
}

export function WindowFields({ unwindowed, ...props }: PartProps & { unwindowed?: string }) {
  const { uses, place, timezone } = props;
  const bind = binder(props);
  const auto = place === 'rule' ? [] : [{ value: 'auto', description: "The panel's interval" }];
  const zones = timezones.map((zone) => (zone.value === timezone ? { ...zone, description: "The dashboard's" } : zone));
  return (
    <>
      {uses('window') && (
        <SelectField
          label="Window"
          hint="Choose one, or type a length such as 50m."
          placeholder={unwindowed ?? (place === 'rule' ? 'range' : 'auto')}
          options={[...auto, wholeRange, ...windowSizes]}
          variables
          width={14}
          {...bind('window')}
        />
      )}
      {uses('timezone') && (
        <SelectField
          label="Time zone"
          hint="Windows and conditions follow its clock and calendar."
          placeholder="UTC"
          options={[...zones.filter(({ value }) => value === timezone), ...zones]}
          variables
          width={23}
          {...bind('timezone')}
        />
      )}
    </>
  );
}

export function CombineFields(props: PartProps) {
  const { value: query, uses } = props;
  const bind = binder(props);
  return (
    <>
      {uses('combine') && (
        <SelectField
          label="Combine"
          hint="Makes one series of many, window by window."
          placeholder="No"
          options={combinations}
          width={13}
          {...bind('combine')}
        />
      )}
      {uses('by') && typeOf(query) !== 'features' && (
        <MultiField
          label="By"
          hint="Keeps a series for each value of these labels."
          options={labelChoices(props)}
          variables
          width={20}
          {...bind('by')}
        />
      )}
      {uses('partial') && (
        <SwitchField
          label="Partial sums"
          hint="Otherwise a window that lacks an input has no sum."
          {...bind('partial')}
        />
      )}
    </>
  );
}

export function PivotField(props: PartProps) {
  return (
    props.uses('pivot') && (
      <SelectField
        label="Column for each"
        hint="A label whose values become columns."
        placeholder="None"
        options={labelChoices(props)}
        variables
        {...binder(props)('pivot')}
      />
    )
  );
}

export function LegendField(props: PartProps) {
  return (
    props.uses('alias') && (
      <TextField
        label="Legend"
        hint="Text with labels in double braces, such as {{datapoint}} in {{room}}."
        placeholder="Auto"
        width={20}
        grow
        {...binder(props)('alias')}
      />
    )
  );
}
