import { Badge, Button, Stack } from '@grafana/ui';
import { useCallback, useMemo, useState } from 'react';

import { useAction, useLoaded } from '../fields/async';
import { EntriesField } from '../fields/EntriesField';
import { RadioField, SwitchField, TextField } from '../fields/inputs';
import { Fields, Folded, Note, Problem, Statements, summarize } from '../fields/layout';
import { SelectField } from '../fields/pickers';
import { isOn } from '../source/loose';
import { Resources } from '../source/resources';
import { timezones } from '../source/timezone';
import { Section, settingsBinder, type SettingsProps, width } from './Section';

export const roles = ['Viewer', 'Editor', 'Admin'];

const states = {
  ready: { text: 'Ready', color: 'green' },
  incomplete: { text: 'Incomplete', color: 'orange' },
  missing: { text: 'Not set up', color: 'blue' },
} as const;

export function StoreSection(props: SettingsProps) {
  const { uid, version, url, jsonData } = props.options;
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
      {jsonData.layout !== 'most' && <StoreState key={version} uid={uid} connected={Boolean(url)} writes={writes} />}
    </Section>
  );
}

function StoreOptions(props: SettingsProps) {
  const { layout, layoutTimezone, replication, packAfter } = props.options.jsonData;
  const bind = settingsBinder(props);
  const summary = summarize({
    Layout: layout,
    'Time zone': layoutTimezone,
    Replication: replication && Object.entries(replication).map((entry) => entry.join(' × ')),
    'Pack after': packAfter,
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
    </Folded>
  );
}

function StoreState({ uid, connected, writes }: { uid: string; connected: boolean; writes: boolean }) {
  const resources = useMemo(() => new Resources(uid), [uid]);
  // The back end knows only what was saved, so a new data source has nothing to ask about.
  const [saved] = useState(connected);
  const schema = useLoaded(useCallback(async () => (saved ? resources.schema() : undefined), [resources, saved]));
  const setup = useAction();
  if (schema.error) {
    return <Note>The state of the store is unknown: {schema.error}</Note>;
  }
  if (!schema.value) {
    return <Note>{saved ? 'Looking at the store…' : 'Save & test to see the state of the store.'}</Note>;
  }
  const { state, keyspace, cql } = schema.value;
  return (
    <>
      <Stack alignItems="center" wrap="wrap">
        <Badge {...states[state]} />
        <Note>Keyspace {keyspace}, by the saved settings.</Note>
        {state !== 'ready' && (
          <Button
            size="sm"
            icon={setup.busy ? 'spinner' : undefined}
            disabled={setup.busy || !writes}
            tooltip={writes ? undefined : 'Allow writes and save first, or run the CQL yourself.'}
            onClick={() => setup.run(() => resources.setup().then(schema.reload))}
          >
            Set up the store
          </Button>
        )}
      </Stack>
      <Problem title="The store was not set up" error={setup.error} />
      {cql && (
        <Folded title="CQL that creates the store">
          <Statements cql={cql} />
        </Folded>
      )}
    </>
  );
}
