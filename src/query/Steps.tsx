import { binder, type Editing } from '../fields/bind';
import type { Choices, Option } from '../fields/choices';
import { EntriesField } from '../fields/EntriesField';
import { SwitchField, TextField } from '../fields/inputs';
import { Folded } from '../fields/layout';
import { ListField } from '../fields/ListField';
import { MultiField, SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import { fromArray, toArray, toList } from '../source/loose';
import { type Step, stepKind, type StepKind } from '../source/query';
import { aggregatesNamed, combinations, labelChoices, wholeRange, windowSizes } from './options';
import type { PartProps } from './props';
import { searchDatapoints } from './SelectorFields';

const kinds: Array<Option & { value: StepKind; initial: Step }> = [
  { value: 'expr', label: 'Calculate', description: 'An expression on each window', initial: { expr: 'value' } },
  {
    value: 'pivot',
    label: 'Calculate across series',
    description: 'Such as volts times amps',
    initial: { pivot: '', expr: '' },
  },
  {
    value: 'aggregate',
    label: 'Aggregate again',
    description: "Into longer windows, such as each month's peak",
    initial: { aggregate: 'max', window: 'range' },
  },
  {
    value: 'per',
    label: 'Profile',
    description: 'A table by hour, weekday or month',
    initial: { aggregate: 'mean', per: ['hour'] },
  },
  { value: 'combine', label: 'Combine', description: 'One series of many', initial: { combine: 'sum' } },
  {
    value: 'moving',
    label: 'Moving aggregate',
    description: 'Such as the mean of the last seven days',
    initial: { aggregate: 'mean', moving: '7d' },
  },
  { value: 'cumulative', label: 'Running total', initial: { cumulative: true } },
  { value: 'top', label: 'Top', description: 'The highest series', initial: { top: 10 } },
  { value: 'bottom', label: 'Bottom', description: 'The lowest series', initial: { bottom: 10 } },
];

const aggregates = aggregatesNamed(
  ...['mean', 'min', 'max', 'sum', 'count', 'first', 'last', 'timeOfMin', 'timeOfMax', 'median', 'p90', 'stddev']
).map(({ value }) => value);

const titleOf = (step: Step) => kinds.find(({ value }) => value === stepKind(step))?.label ?? 'Unknown step';

/** The steps of `then`, which run in order on the aggregated series. */
export function Steps(props: PartProps) {
  const { value: query, onChange, source, place, fault } = props;
  const steps = toArray(query.then);
  const error = fault?.list === 'then' ? fault : undefined;
  return (
    <Folded title="Then" summary={steps.map(spell).join(' → ')} insist={Boolean(error)}>
      <ListField<Step>
        noun="step"
        kinds={kinds.filter(({ value }) => place !== 'rule' || value !== 'per')}
        {...{ titleOf, error }}
        ordered
        value={steps}
        onChange={(then) => onChange({ ...query, then: then.length > 0 ? then : undefined })}
      >
        {(item) => <StepFields {...item} source={source} labels={labelChoices(props)} />}
      </ListField>
    </Folded>
  );
}

function StepFields({ source, labels, ...props }: Editing<Step> & { source: DataSource; labels: Choices }) {
  const { value: step, onChange } = props;
  const kind = stepKind(step);
  const bind = binder(props);
  /** A key that tells the step's kind stays, even when it is empty. */
  const keep = <K extends keyof Step>(key: K) => ({
    value: step[key],
    onChange: (value: string | string[] = '') => onChange({ ...step, [key]: value }),
  });
  const aggregate = (
    <MultiField
      label="Aggregate"
      options={aggregates}
      variables
      width={28}
      value={step.aggregate || undefined}
      onChange={(chosen) => keep('aggregate').onChange(fromArray(chosen))}
    />
  );
  switch (kind) {
    case 'expr':
    case 'pivot':
      return (
        <>
          {kind === 'pivot' && (
            <SelectField
              label="Label"
              hint="Series that differ only in this label become one. Its values are the names in the expression."
              options={labels}
              variables
              required
              {...keep('pivot')}
            />
          )}
          <TextField
            label="Expression"
            hint="It sees the window's seconds, labels.x, the zone's attributes as zone.x, and the inputs."
            placeholder={kind === 'pivot' ? 'volts * amps' : 'value / zone.area'}
            width={28}
            grow
            {...keep('expr')}
          />
          <TextField label="Unit" hint="A Grafana unit such as kwatt, or any text." width={12} {...bind('unit')} />
          <EntriesField
            label="Input name"
            hint="A name, such as price, for another datapoint's mean over time in the same window."
            width={14}
            {...bind('inputs')}
          >
            {(name, entry) => (
              <SelectField
                label={`Datapoint for ${name}`}
                options={searchDatapoints(source)}
                variables
                required
                width={28}
                {...entry}
              />
            )}
          </EntriesField>
        </>
      );
    case 'aggregate':
      return (
        <>
          {aggregate}
          <SelectField
            label="Window"
            options={[wholeRange, ...windowSizes]}
            variables
            required
            width={16}
            {...bind('window')}
          />
        </>
      );
    case 'per':
      return (
        <>
          {aggregate}
          <MultiField
            label="Per"
            options={['weekday', 'hour', 'month']}
            variables
            value={step.per}
            onChange={(per = []) => onChange({ ...step, per })}
          />
        </>
      );
    case 'moving':
      return (
        <>
          {aggregate}
          <SelectField
            label="Over"
            hint="The span that ends with each window."
            options={['1h', '1d', '7d', '30d', '1y']}
            variables
            required
            width={16}
            {...keep('moving')}
          />
        </>
      );
    case 'combine':
      return (
        <>
          <SelectField label="Combine" options={combinations} variables required width={14} {...bind('combine')} />
          <MultiField
            label="By"
            hint="Keeps a series for each value of these labels."
            options={labels}
            variables
            {...bind('by')}
          />
          <SwitchField
            label="Partial sums"
            hint="Otherwise a window that lacks an input has no sum."
            {...bind('partial')}
          />
        </>
      );
    case 'top':
    case 'bottom':
      return (
        <>
          <TextField label="How many" width={12} {...keep(kind)} />
          <SelectField label="Ranked by" placeholder="mean" options={aggregates} variables width={16} {...bind('of')} />
        </>
      );
    default:
      return null;
  }
}

function spell(step: Step): string {
  const { expr, aggregate, window, per, moving, combine, by, top, bottom, of } = step;
  const details = [aggregate, window, per, moving, combine, by, top, bottom, of].flatMap(toList);
  return expr || [titleOf(step), ...details].join(' ');
}
