import { EntriesField } from '../fields/EntriesField';
import { RadioField, SwitchField, TextField } from '../fields/inputs';
import { Fields, Folded, Note, summarize } from '../fields/layout';
import { SelectField } from '../fields/pickers';
import { isOn } from '../source/loose';
import { timezones } from '../source/timezone';
import { contactPoints, Section, settingsBinder, type SettingsProps, width } from './Section';
import { StoreState } from './StoreState';

export const roles = ['Viewer', 'Editor', 'Admin'];

export function StoreSection(props: SettingsProps) {
  const { uid, version, jsonData } = props.options;
  const bind = settingsBinder(props);
  const writes = isOn(jsonData.allowWrites);
  return (
    <Section
      title="Store"
      description="Where the plugin keeps the readings and map features sent to it. Tables that you already have need none of this."
    >
      <TextField label="Store keyspace" placeholder="zerorow" width={width} {...bind('storeKeyspace')} />
      <SwitchField
        label="Allow writes"
        description="While this is off, the plugin sends Cassandra nothing but SELECT."
        {...bind('allowWrites')}
      />
      {writes && (
        <Fields>
          <SelectField
            label="Least role to write"
            placeholder="Editor"
            options={roles}
            width={29}
            {...bind('writeRole')}
          />
          <SelectField
            label="Least role to delete"
            placeholder="Admin"
            options={roles}
            width={29}
            {...bind('deleteRole')}
          />
        </Fields>
      )}
      <StoreOptions {...props} />
      {/* Each save makes a new version, whose store may be another. */}
      {jsonData.layout !== 'most' && (
        <StoreState key={version} uid={uid} connected={contactPoints(props.options).length > 0} writes={writes} />
      )}
    </Section>
  );
}

function StoreOptions(props: SettingsProps) {
  const { layout, layoutTimezone, replication, packAfter, newDatapoints } = props.options.jsonData;
  const bind = settingsBinder(props);
  const matches = Array.isArray(newDatapoints) ? newDatapoints.map(({ match = '*' }) => match) : undefined;
  const summary = summarize({
    Layout: layout,
    'Time zone': layoutTimezone,
    Replication: replication && Object.entries(replication).map((entry) => entry.join(' × ')),
    'Pack after': packAfter,
    'New datapoints': matches,
  });
  return (
    <Folded title="Store options" summary={summary}>
      <RadioField
        label="Layout"
        description="MOST reads and writes a keyspace of that system, with a table for each datapoint."
        options={[
          { value: 'shared', label: 'Shared tables' },
          { value: 'most', label: 'MOST' },
        ]}
        {...bind('layout')}
        value={layout ?? 'shared'}
      />
      {layout === 'most' ? (
        <SelectField
          label="Time zone of months"
          description="Where a new month starts when the plugin writes one."
          placeholder="UTC"
          options={timezones}
          custom
          width={width}
          {...bind('layoutTimezone')}
        />
      ) : (
        <TextField
          label="Pack after"
          description="How long a day must be quiet before it is packed for fast reads, or off."
          placeholder="1m"
          width={width}
          {...bind('packAfter')}
        />
      )}
      <Fields>
        <EntriesField
          label="Replicate to data center"
          hint="Used when the store is created. A cluster of one node needs none."
          width={24}
          initial={() => 3}
          {...bind('replication')}
        >
          {(datacenter, entry) => <TextField label={`Copies in ${datacenter}`} {...entry} />}
        </EntriesField>
      </Fields>
      {matches && <Note>New datapoints that match {matches.join(' or ')} get their fields from provisioning.</Note>}
    </Folded>
  );
}
