import { Stack } from '@grafana/ui';

import { binder, type Bound, type Editing } from '../fields/bind';
import { EntriesField } from '../fields/EntriesField';
import { RadioField, TextField } from '../fields/inputs';
import { Fields, Folded, summarize } from '../fields/layout';
import { searchIn, SelectField } from '../fields/pickers';
import { searchDatapoints, SelectorFields } from '../query/SelectorFields';
import type { DataSource } from '../source/DataSource';
import type { Selectors } from '../source/query';
import type { Datapoint } from '../source/resources';

interface Props extends Editing<Datapoint> {
  source: DataSource;
}

export function DatapointFields(props: Props) {
  const { source, value: datapoint } = props;
  const { min, max, deadband, sampleInterval, minInterval, retention, bucket, visibility, formula } = datapoint;
  const bind = binder(props);
  const listed = (of: string) => searchIn(() => source.list({ of }));
  return (
    <>
      <Fields>
        <TextField label="Description" width={30} grow {...bind('description')} />
        <TextField label="Unit" hint="A Grafana unit such as celsius or kwatth, or any text." {...bind('unit')} />
        <TextField
          label="Watchdog"
          hint="How long it may stay silent, such as 15m. By default, 1.5 times the sample interval."
          {...bind('watchdog')}
        />
      </Fields>
      <Fields>
        <SelectField
          label="Zone"
          hint="A path, such as campus/a/floor2."
          options={listed('zones')}
          custom
          width={28}
          {...bind('zone')}
        />
        <SelectField label="Type" options={listed('types')} custom {...bind('type')} />
        <EntriesField label="Tag" options={listed('tagKeys')} width={14} {...bind('tags')}>
          {(tag, entry) => <TextField label={tag} {...entry} />}
        </EntriesField>
      </Fields>
      <Stack direction="column" gap={0.5}>
        <Folded
          title="Write filter"
          summary={summarize({
            Min: min,
            Max: max,
            Deadband: deadband,
            'Sample interval': sampleInterval,
            'Min interval': minInterval,
          })}
        >
          <Fields>
            <TextField label="Min" hint="A lower reading is dropped." width={11} {...bind('min')} />
            <TextField label="Max" hint="A higher reading is dropped." width={11} {...bind('max')} />
            <TextField
              label="Deadband"
              hint="A reading within a band this wide round the last one is dropped."
              width={12}
              {...bind('deadband')}
            />
            <TextField
              label="Sample interval"
              hint="After this long, a reading is stored even within the deadband."
              {...bind('sampleInterval')}
            />
            <TextField
              label="Min interval"
              hint="A reading sooner than this after the last one is dropped."
              {...bind('minInterval')}
            />
          </Fields>
        </Folded>
        <Folded title="Formula" summary={formula} insist={Boolean(formula)}>
          <TextField
            label="Expression"
            hint="Computes the datapoint from its inputs. It then has no readings of its own."
            placeholder="sum(meters) / 1000"
            width={120}
            {...bind('formula')}
          />
          <Fields>
            <EntriesField
              label="Input name"
              hint="The name by which the expression refers to an input."
              {...bind('inputs')}
            >
              {(name, entry) => <InputFields source={source} name={name} {...entry} />}
            </EntriesField>
          </Fields>
        </Folded>
        <Folded
          title="Storage and access"
          summary={summarize({ Retention: retention, Bucket: bucket, Visibility: visibility })}
        >
          <Fields>
            <TextField
              label="Retention"
              hint="Readings older than this are removed. Such as 400d."
              placeholder="For ever"
              {...bind('retention')}
            />
            <SelectField
              label="Bucket"
              hint="Choose day for more than a reading a second. Fixed once there are readings."
              placeholder="month"
              options={['month', 'day']}
              width={14}
              {...bind('bucket')}
            />
            <TextField
              label="Visibility"
              hint="The labels that a user must hold, such as ops & (eu | us)."
              placeholder="Everyone"
              grow
              {...bind('visibility')}
            />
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
