import { Stack } from '@grafana/ui';

import { binder, type Bound, type Editing, withEntry } from '../fields/bind';
import { EntriesField } from '../fields/EntriesField';
import { RadioField, TextField } from '../fields/inputs';
import type { LabelProps } from '../fields/Labelled';
import { Fields, Folded, summarize } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import { searchDatapoints, SelectorFields } from '../query/SelectorFields';
import type { DataSource } from '../source/DataSource';
import { mapValues } from '../source/loose';
import type { Selectors } from '../source/query';
import type { Datapoint } from '../source/resources';

/** The fields that hold one text, which many datapoints can be given at once. */
const plain = {
  description: { label: 'Description', width: 30, grow: true },
  unit: { label: 'Unit', hint: 'A Grafana unit such as celsius or kwatth, or any text.' },
  watchdog: {
    label: 'Watchdog',
    hint: 'How long it may stay silent, such as 15m, or 0 for ever. By default, 1.5 times the sample interval.',
  },
  zone: { label: 'Zone', hint: 'A path, such as campus/a/floor2.', width: 28 },
  type: { label: 'Type' },
  min: { label: 'Min', hint: 'A lower reading is dropped.', width: 11 },
  max: { label: 'Max', hint: 'A higher reading is dropped.', width: 11 },
  deadband: { label: 'Deadband', hint: 'A reading within a band this wide round the last one is dropped.', width: 14 },
  sampleInterval: { label: 'Sample interval', hint: 'After this long, a reading is stored even within the deadband.' },
  minInterval: { label: 'Min interval', hint: 'A reading sooner than this after the last one is dropped.' },
  retention: {
    label: 'Retention',
    hint: 'Readings older than this are removed. Such as 400d.',
    placeholder: 'For ever',
  },
  visibility: {
    label: 'Visibility',
    hint: 'The labels that a user must hold, such as ops & (eu | us).',
    placeholder: 'Everyone',
    grow: true,
  },
} satisfies Record<string, LabelProps & { placeholder?: string }>;

export type PlainField = keyof typeof plain;
export const plainFields = Object.keys(plain) as PlainField[];

export const datapointLabels = {
  ...(mapValues(plain, ({ label }) => label) as Record<PlainField, string>),
  name: 'Datapoint',
  tags: 'Tag',
  formula: 'Expression',
  inputs: 'Input name',
  bucket: 'Bucket',
  states: 'States',
  counter: 'Counter',
  rollover: 'Rollover',
  maxRate: 'Max rate',
};

interface Props extends Editing<Datapoint> {
  source: DataSource;
}

export function DatapointField({ source, field, label, ...props }: Props & { field: PlainField; label?: string }) {
  const common = { ...plain[field], label: label ?? plain[field].label, ...binder(props)(field) };
  if (field === 'zone' || field === 'type') {
    return <SelectField options={searchIn(() => source.list({ of: `${field}s` }))} custom {...common} />;
  }
  return <TextField {...common} />;
}

export function DatapointFields(props: Props) {
  const { source, value: datapoint } = props;
  const { formula, states, counter, bucket } = datapoint;
  const bind = binder(props);
  const labels = datapointLabels;
  const fields = (...keys: PlainField[]) => keys.map((key) => <DatapointField key={key} field={key} {...props} />);
  const values = (...keys: PlainField[]) => Object.fromEntries(keys.map((key) => [labels[key], datapoint[key]]));
  const filter = ['min', 'max', 'deadband', 'sampleInterval', 'minInterval'] as const;
  const counting = (key: 'rollover' | 'maxRate') => ({
    label: labels[key],
    value: counter?.[key],
    onChange: (text?: string) => bind('counter').onChange(withEntry(counter, key, text)),
  });
  return (
    <>
      <Fields>{fields('description', 'unit', 'watchdog')}</Fields>
      <Fields>
        {fields('zone', 'type')}
        <EntriesField
          label={labels.tags}
          options={searchIn(() => source.list({ of: 'tagKeys' }))}
          width={14}
          {...bind('tags')}
        >
          {(tag, entry) => <TextField label={tag} {...entry} />}
        </EntriesField>
      </Fields>
      <Stack direction="column" gap={0.5}>
        <Folded title="Write filter" summary={summarize(values(...filter))}>
          <Fields>{fields(...filter)}</Fields>
        </Folded>
        <Folded
          title="States and counter"
          summary={summarize({
            [labels.states]: states,
            [labels.rollover]: counter?.rollover,
            [labels.maxRate]: counter?.maxRate,
          })}
        >
          <Fields>
            <MultiField
              label={labels.states}
              hint="Texts that senders may write, such as off, heat and cool. They are stored as 0, 1 and 2, so the list can only grow."
              placeholder="None"
              options={[]}
              custom
              grow
              {...bind('states')}
            />
            <TextField hint="Where a meter starts again from 0, such as 100000." {...counting('rollover')} />
            <TextField hint="The most that a meter can count in an hour." {...counting('maxRate')} />
          </Fields>
        </Folded>
        <Folded title="Formula" summary={formula} insist={Boolean(formula)}>
          <TextField
            label={labels.formula}
            hint="Computes the datapoint from its inputs. It then has no readings of its own."
            placeholder="sum(meters) / 1000"
            width={120}
            {...bind('formula')}
          />
          <Fields>
            <EntriesField
              label={labels.inputs}
              hint="The name by which the expression refers to an input."
              {...bind('inputs')}
            >
              {(name, entry) => <InputFields source={source} name={name} {...entry} />}
            </EntriesField>
          </Fields>
        </Folded>
        <Folded
          title="Storage and access"
          summary={summarize({ [labels.bucket]: bucket, ...values('retention', 'visibility') })}
        >
          <Fields>
            <SelectField
              label={labels.bucket}
              hint="Choose day for more than a reading a second. Fixed once there are readings."
              placeholder="month"
              options={['month', 'day']}
              width={14}
              {...bind('bucket')}
            />
            {fields('retention', 'visibility')}
          </Fields>
        </Folded>
      </Stack>
    </>
  );
}

function InputFields({
  source,
  name,
  value,
  onChange,
}: Bound<string | Selectors> & { source: DataSource; name: string }) {
  return (
    <Fields>
      <RadioField
        label={`${name} is`}
        options={[
          { value: 'one', label: 'One datapoint' },
          { value: 'list', label: 'A list' },
        ]}
        value={typeof value === 'object' ? 'list' : 'one'}
        onChange={(kind) => onChange(kind === 'list' ? {} : '')}
      />
      {typeof value === 'object' ? (
        <SelectorFields source={source} value={value} onChange={onChange} variables={false} />
      ) : (
        <SelectField
          label={`Datapoint for ${name}`}
          options={searchDatapoints(source)}
          required
          width={40}
          value={value}
          onChange={onChange}
        />
      )}
    </Fields>
  );
}
