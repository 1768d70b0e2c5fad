import { Button, Stack } from '@grafana/ui';
import { useCallback, useState } from 'react';

import { useAction, useLoaded } from '../fields/async';
import { binder } from '../fields/bind';
import { TextField } from '../fields/inputs';
import { Folded, Note, Problem } from '../fields/layout';
import { type MappingProps, resolve } from './TableFields';

/** Offers settledAfter with the evidence for it. Only the user can say that old rows no longer change. */
export function CacheBand(props: MappingProps) {
  const { settledAfter } = props.value;
  const summary = settledAfter ? `Rows older than ${settledAfter}` : 'Off: each refresh reads the whole range again';
  return (
    <Folded title="Keep in memory" summary={summary}>
      <CacheFields {...props} />
    </Folded>
  );
}

function CacheFields(props: MappingProps) {
  const { source, value: mapping } = props;
  const settledAfter = binder(props)('settledAfter');
  const [keyspace, name] = [resolve(mapping.keyspace), resolve(mapping.name)];
  const sample = useLoaded(useCallback(() => source.resources.mapping(keyspace, name), [source, keyspace, name]));
  const { settledAfter: suggestion, evidence } = sample.value?.suggested ?? {};
  const forgetting = useAction();
  const [forgotten, setForgotten] = useState(false);
  const forget = () => {
    setForgotten(false);
    forgetting.run(async () => {
      await source.resources.forget();
      setForgotten(true);
    });
  };
  return (
    <>
      <Note>
        If old rows no longer change, they can be kept, and panels then read only the new ones. A later change to a kept
        row does not show until it is forgotten. {sample.loading ? 'Sampling the table…' : evidence}
      </Note>
      <Stack alignItems="flex-end" wrap="wrap">
        <TextField
          label="Settled after"
          hint="Rows older than this no longer change."
          placeholder="Never"
          {...settledAfter}
        />
        {suggestion && suggestion !== mapping.settledAfter && (
          <Button variant="secondary" onClick={() => settledAfter.onChange(suggestion)}>{`Use ${suggestion}`}</Button>
        )}
        {mapping.settledAfter && (
          <Button variant="secondary" disabled={forgetting.busy} onClick={forget}>
            Forget what is kept
          </Button>
        )}
      </Stack>
      {forgotten && <Note>Forgotten, for every table of this data source. The next refresh reads the rows again.</Note>}
      <Problem title="The table could not be sampled" error={sample.error} onRetry={sample.reload} />
      <Problem title="Nothing was forgotten" error={forgetting.error} />
    </>
  );
}
