import { binder, type Editing } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Folded } from '../fields/layout';
import { ListField } from '../fields/ListField';
import { MultiField, SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import { fromArray, isOn, toArray, toList } from '../source/loose';
import { type Condition, conditionKind } from '../source/query';
import type { PartProps } from './props';
import { searchDatapoints } from './SelectorFields';

const kinds = [
  {
    value: 'datapoint',
    label: 'Another datapoint',
    description: 'Such as while a window is shut',
    initial: { datapoint: '', op: '=', value: 1 },
  },
  { value: 'value', label: 'Own value', description: 'Such as while it is above 26', initial: { op: '>', value: '' } },
  { value: 'clock', label: 'Clock', description: 'Hours, weekdays or months', initial: {} },
];

/** The conditions of `while`, which must all pass. */
export function Conditions({ value: query, onChange, source, fault }: PartProps) {
  const conditions = toArray(query.while);
  const error = fault?.list === 'while' ? fault : undefined;
  const needed = query.format === 'periods' || toList(query.aggregate).includes('starts');
  return (
    <Folded title="Only while" summary={conditions.map(spell).join(' and ')} insist={Boolean(error) || needed}>
      <ListField<Condition>
        noun="condition"
        kinds={kinds}
        titleOf={(condition) => kinds.find(({ value }) => value === conditionKind(condition))?.label ?? ''}
        error={error}
        value={conditions}
        onChange={(changed) => onChange({ ...query, while: fromArray(changed) })}
      >
        {(item) => (
          <>
            {conditionKind(item.value) === 'clock' ? (
              <ClockFields {...item} />
            ) : (
              <TestFields {...item} source={source} />
            )}
            <SwitchField
              label="Not"
              hint="Passes whenever this does not."
              value={item.value.not}
              onChange={(not) => item.onChange({ ...item.value, not: not || undefined })}
            />
          </>
        )}
      </ListField>
    </Folded>
  );
}

function TestFields({ source, value: condition, onChange }: Editing<Condition> & { source: DataSource }) {
  const [low = '', high = ''] = toList(condition.value);
  const set = (op: string | undefined, first: string, second: string) =>
    onChange({ ...condition, op, value: op === 'between' ? [first, second] : first });
  return (
    <>
      {condition.datapoint !== undefined && (
        <SelectField
          label="Datapoint"
          placeholder="Search"
          options={searchDatapoints(source)}
          variables
          required
          width={28}
          value={condition.datapoint}
          onChange={(datapoint) => onChange({ ...condition, datapoint })}
        />
      )}
      <SelectField
        label="Is"
        options={['=', '!=', '<', '<=', '>', '>=', 'between']}
        required
        width={14}
        value={condition.op}
        onChange={(op) => set(op, low, high)}
      />
      <TextField label="Value" width={10} value={low} onChange={(first = '') => set(condition.op, first, high)} />
      {condition.op === 'between' && (
        <TextField label="And" width={10} value={high} onChange={(second = '') => set(condition.op, low, second)} />
      )}
    </>
  );
}

const weekdays = ['mon-fri', 'sat-sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const months = ['oct-mar', 'apr-sep', ...'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')];

function ClockFields(props: Editing<Condition>) {
  const bind = binder(props);
  const picker = { variables: true, placeholder: 'Any', width: 22 };
  return (
    <>
      <MultiField
        {...picker}
        label="Hours"
        hint="By the query's time zone. Type any span, such as 07:30-17:00."
        options={['06:00-22:00', '22:00-06:00', '08:00-18:00']}
        {...bind('hours')}
      />
      <MultiField {...picker} label="Weekdays" options={weekdays} {...bind('weekdays')} />
      <MultiField {...picker} label="Months" options={months} {...bind('months')} />
    </>
  );
}

function spell(condition: Condition): string {
  const { datapoint = 'value', op, value, hours, weekdays, months, not } = condition;
  const words =
    conditionKind(condition) === 'clock'
      ? [hours, weekdays, months].flatMap(toList)
      : [datapoint, op, toList(value).join(' and ')];
  return isOn(not) ? `not (${words.join(' ')})` : words.join(' ');
}
