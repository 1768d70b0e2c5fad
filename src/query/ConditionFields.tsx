import type { Bound } from '../fields/bind';
import { TextField } from '../fields/inputs';
import { SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import { toList } from '../source/loose';
import type { Condition } from '../source/query';
import { searchDatapoints } from './SelectorFields';

export function ConditionFields({ source, value: condition, onChange }: Bound<Condition> & { source: DataSource }) {
  const [low = '', high = ''] = toList(condition?.value);
  const set = (op: string | undefined, first: string, second: string) =>
    onChange({ ...condition, op, value: op === 'between' ? [first, second] : first });
  return (
    <>
      <SelectField
        label="Only while"
        hint="Keeps what happened while another datapoint's value passed a test."
        placeholder="Always"
        options={searchDatapoints(source)}
        variables
        width={30}
        value={condition?.datapoint}
        onChange={(datapoint) => onChange(datapoint ? { op: '=', value: 1, ...condition, datapoint } : undefined)}
      />
      {condition && (
        <>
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
      )}
    </>
  );
}
