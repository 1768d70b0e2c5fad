import { binder } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Fields, Folded, Row, summarize } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import { isOn, toList } from '../source/loose';
import { type Query, selectsFromStore } from '../source/query';
import { timezones } from '../source/timezone';
import { ConditionFields } from './ConditionFields';
import type { PartProps } from './props';

const aggregates = Object.entries({
  mean: 'The mean of the readings',
  min: 'The lowest reading',
  max: 'The highest reading',
  sum: 'The sum of the readings',
  count: 'How many readings',
  first: 'The first reading',
  last: 'The last reading',
  twa: 'The mean over time: each reading holds until the next',
  increase: 'What a meter added, across its restarts',
  rate: 'The increase per second',
  delta: 'The change since the window before',
  median: 'The middle reading',
  p90: 'A percentile; type any other, such as p99',
  stddev: 'The standard deviation of a sample',
  majority: '1 where at least half the readings are not zero',
}).map(([value, description]) => ({ value, label: value, description }));

const windows = [
  { value: 'auto', label: 'auto', description: "The panel's interval" },
  { value: 'range', label: 'range', description: 'One window for the time range' },
  ...['1m', '5m', '15m', '1h', '6h', '1d', '1w', '1mo', '1y'],
];

const fills = [
  { value: 'null', label: 'null', description: 'A gap' },
  { value: 'none', label: 'none', description: 'Leave the window out' },
  { value: 'previous', label: 'previous', description: 'The last reading' },
  { value: 'linear', label: 'linear', description: 'A line between neighbors' },
  { value: '0', label: '0', description: 'Or type any number' },
];

const edges = [
  { value: 'clip', label: 'clip', description: 'Cut them to the range' },
  { value: 'whole', label: 'whole', description: 'Read past the range' },
  { value: 'drop', label: 'drop', description: 'Leave out if partial' },
];

export const unaggregated: Partial<Query> = {
  aggregate: undefined,
  window: undefined,
  timezone: undefined,
  edges: undefined,
  fill: undefined,
  combine: undefined,
  by: undefined,
  partial: undefined,
};

export function AggregateRows(props: PartProps) {
  const { value: query, onChange, timezone } = props;
  const aggregated = toList(query.aggregate).length > 0;
  const setAggregate = (aggregate?: string[]) => {
    if (!aggregate) {
      onChange({ ...query, ...unaggregated });
    } else {
      // Days are cut where the user sees them cut. The zone is saved by name, which an alert rule can follow too.
      onChange(aggregated ? { ...query, aggregate } : { ...query, aggregate, timezone, carry: undefined });
    }
  };
  return (
    <>
      <Row>
        <MultiField
          label="Aggregate"
          placeholder="None: the readings"
          options={aggregates}
          variables
          value={query.aggregate}
          onChange={setAggregate}
        />
        {aggregated && (
          <>
            <WindowFields {...props} />
            <CombineFields {...props} />
          </>
        )}
        <LegendField {...props} />
      </Row>
      <Options {...props} aggregated={aggregated} />
    </>
  );
}

export function WindowFields(props: PartProps) {
  const bind = binder(props);
  const dashboards = { value: '$__timezone', label: "The dashboard's" };
  return (
    <>
      <SelectField
        label="Window"
        hint="Choose one, or type a length such as 50m."
        placeholder={props.alerting ? 'range' : 'auto'}
        options={windows}
        variables
        width={16}
        {...bind('window')}
      />
      <SelectField
        label="Time zone"
        hint="Windows follow its clock and calendar."
        placeholder="UTC"
        options={props.alerting ? timezones : [dashboards, ...timezones]}
        variables
        width={24}
        {...bind('timezone')}
      />
    </>
  );
}

export function GapFields(props: PartProps) {
  const bind = binder(props);
  return (
    <>
      <SelectField
        label="Fill"
        hint="The value of a window without one."
        placeholder={props.alerting ? 'none' : 'null'}
        options={fills}
        variables
        {...bind('fill')}
      />
      <SelectField
        label="Edges"
        hint="The first and the last window."
        placeholder="clip"
        options={edges}
        {...bind('edges')}
      />
    </>
  );
}

export function LegendField(props: PartProps) {
  return (
    <TextField
      label="Legend"
      hint="Text with labels in double braces, such as {{datapoint}} in {{room}}."
      placeholder="Auto"
      width={24}
      grow
      {...binder(props)('alias')}
    />
  );
}

function CombineFields(props: PartProps) {
  const { value: query, onChange, source } = props;
  const bind = binder(props);
  return (
    <>
      <SelectField
        label="Combine"
        hint="Makes one series of many, window by window."
        placeholder="No"
        options={['sum', 'mean', 'min', 'max']}
        width={14}
        value={query.combine}
        onChange={(combine) => onChange({ ...query, combine, by: combine && query.by, partial: undefined })}
      />
      {query.combine && (
        <MultiField
          label="By"
          hint="Keeps a series for each value of these labels."
          options={selectsFromStore(query) ? searchIn(() => source.list({ of: 'tagKeys' })) : []}
          variables
          width={20}
          {...bind('by')}
        />
      )}
      {query.combine === 'sum' && (
        <SwitchField
          label="Partial sums"
          hint="Otherwise a window that lacks an input has no sum."
          {...bind('partial')}
        />
      )}
    </>
  );
}

function Options({ aggregated, ...props }: PartProps & { aggregated: boolean }) {
  const { value: query, alerting } = props;
  const bind = binder(props);
  const condition = query.while;
  const summary = summarize({
    Thin: !aggregated && !alerting && isOn(query.thin),
    Carry: isOn(query.carry),
    Fill: query.fill,
    Edges: query.edges,
    'Max hold': query.maxHold,
    While: condition && [condition.datapoint, condition.op, toList(condition.value).join(' and ')].join(' '),
  });
  return (
    <Folded title="Options" summary={summary}>
      <Fields>
        {aggregated ? (
          <GapFields {...props} />
        ) : (
          <>
            {!alerting && (
              <SwitchField
                label="Thin"
                hint="With more readings than the panel can draw, keeps each interval's first, lowest, highest and last."
                {...bind('thin')}
              />
            )}
            <SwitchField label="Carry" hint="Starts with the value held from before the range." {...bind('carry')} />
          </>
        )}
        <TextField
          label="Max hold"
          hint="How long a reading holds, such as 1h."
          placeholder="Watchdog"
          {...bind('maxHold')}
        />
        <ConditionFields source={props.source} {...bind('while')} />
      </Fields>
    </Folded>
  );
}
