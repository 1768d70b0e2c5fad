import { Badge, Button, Stack } from '@grafana/ui';
import { useCallback, useMemo, useState } from 'react';

import { useAction, useLoaded } from '../fields/async';
import { Folded, Note, Problem, Statements } from '../fields/layout';
import { withFieldNames } from '../manage/fieldNames';
import { Resources } from '../source/resources';

const states = {
  ready: { text: 'Ready', color: 'green' },
  outdated: { text: 'Needs an upgrade', color: 'orange' },
  incomplete: { text: 'Incomplete', color: 'orange' },
  missing: { text: 'Not set up', color: 'blue' },
} as const;

const labels = {
  storeKeyspace: 'Store keyspace',
  allowWrites: 'Allow writes',
  deleteRole: 'Least role to delete',
  queryTimeout: 'Query timeout',
  replication: 'Replicate to data center',
};

export function StoreState({ uid, connected, writes }: { uid: string; connected: boolean; writes: boolean }) {
  const resources = useMemo(() => new Resources(uid), [uid]);
  // The back end knows only what was saved, so a new data source has nothing to ask about.
  const [saved] = useState(connected);
  const schema = useLoaded(useCallback(async () => (saved ? resources.schema() : undefined), [resources, saved]));
  const setup = useAction();
  if (schema.error) {
    return (
      <Stack direction="column" alignItems="flex-start">
        <Note>The state of the store is unknown: {withFieldNames(schema.error, labels)}</Note>
        <Button variant="secondary" size="sm" onClick={schema.reload}>
          Try again
        </Button>
      </Stack>
    );
  }
  if (!schema.value) {
    return <Note>{saved ? 'Looking at the store…' : 'Save & test to see the state of the store.'}</Note>;
  }
  const { state, keyspace, cql } = schema.value;
  const old = state === 'outdated';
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
            {old ? 'Upgrade the store' : 'Set up the store'}
          </Button>
        )}
      </Stack>
      {old && (
        <Note>
          An earlier release wrote this store. The upgrade keeps all its data, and is safe to interrupt. Afterwards,
          that release cannot open it.
        </Note>
      )}
      <Problem
        title={`The store was not ${old ? 'upgraded' : 'set up'}`}
        error={setup.error && withFieldNames(setup.error, labels)}
      />
      {cql && (
        <Folded title={`CQL that ${old ? 'upgrades' : 'creates'} the store`}>
          <Statements cql={cql} />
        </Folded>
      )}
    </>
  );
}
