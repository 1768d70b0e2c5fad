import { dateTimeFormat, type TimeRange } from '@grafana/data';
import { Button, LoadingPlaceholder, Modal, Stack } from '@grafana/ui';
import { useCallback, useState } from 'react';

import { useAction, useLoaded } from '../fields/async';
import { Note, Problem } from '../fields/layout';
import { SelectField } from '../fields/pickers';
import { searchDatapoints } from '../query/SelectorFields';
import type { DataSource } from '../source/DataSource';
import type { Datapoint } from '../source/resources';
import { DatapointFields } from './DatapointFields';
import { type Deletion, DeleteDialog } from './DeleteDialog';

interface Props {
  source: DataSource;
  initialName?: string;
  mayDelete: boolean;
  range?: TimeRange;
  timezone: string;
  onChanged: () => void;
  onDismiss: () => void;
}

export function DatapointDialog({ initialName, ...props }: Props) {
  const { source, onChanged, onDismiss } = props;
  const [name, setName] = useState(initialName);
  const [deletion, setDeletion] = useState<Deletion>();
  const found = useLoaded(
    useCallback(async () => (name ? source.resources.datapoint(name) : undefined), [source, name])
  );
  if (deletion) {
    return <DeleteDialog {...deletion} onDeleted={onChanged} onDismiss={() => setDeletion(undefined)} />;
  }
  return (
    <Modal title="Edit a datapoint" isOpen closeOnBackdropClick={false} onDismiss={onDismiss}>
      <Stack direction="column" gap={1.5}>
        <SelectField
          label="Datapoint"
          placeholder="Search, or type a new name"
          options={searchDatapoints(source)}
          custom
          required
          width={120}
          value={name}
          onChange={setName}
        />
        <Problem title="The datapoint could not be loaded" error={found.error} />
        {name && found.loading && <LoadingPlaceholder text="Loading…" />}
        {name && !found.loading && !found.error && (
          <DatapointForm key={name} {...props} name={name} saved={found.value} onDelete={setDeletion} />
        )}
      </Stack>
    </Modal>
  );
}

interface FormProps extends Props {
  name: string;
  saved?: Datapoint;
  onDelete: (deletion: Deletion) => void;
}

function DatapointForm({ source, name, saved, mayDelete, range, timezone, onDelete, onChanged, onDismiss }: FormProps) {
  const { resources } = source;
  const [draft, setDraft] = useState(saved ?? { name });
  const saving = useAction();
  const deleteDatapoint = () =>
    onDelete({
      title: 'Delete datapoint',
      body: `This removes ${name} with all its readings.`,
      run: () => resources.deleteDatapoint(name),
    });
  const deleteReadings = ({ from, to }: TimeRange) => {
    const [start, end] = [from, to].map((time) => dateTimeFormat(time, { timeZone: timezone }));
    onDelete({
      title: 'Delete readings',
      body: `This removes the readings of ${name} from ${start} to ${end} (${timezone}), both ends included.`,
      run: () => resources.deleteReadings(name, from.valueOf(), to.valueOf()),
    });
  };
  const deletes = saved && mayDelete && (
    <Stack wrap="wrap" gap={0}>
      <Button variant="destructive" fill="text" onClick={deleteDatapoint}>
        Delete datapoint
      </Button>
      {range && !saved.formula && (
        <Button variant="destructive" fill="text" onClick={() => deleteReadings(range)}>
          Delete readings in range
        </Button>
      )}
    </Stack>
  );
  return (
    <>
      {!saved && <Note>No datapoint has this name. Saving creates it.</Note>}
      <DatapointFields source={source} value={draft} onChange={setDraft} />
      <Problem title="The datapoint was not saved" error={saving.error} />
      <Modal.ButtonRow leftItems={deletes}>
        <Button variant="secondary" onClick={onDismiss}>
          Cancel
        </Button>
        <Button
          disabled={saving.busy}
          onClick={() => saving.run(() => resources.saveDatapoint(changes(saved, draft)).then(onChanged))}
        >
          Save
        </Button>
      </Modal.ButtonRow>
    </>
  );
}

/** Only what the user changed, so that another's edit of the other fields survives. Null clears a field. */
function changes(saved: Datapoint | undefined, draft: Datapoint) {
  const changed = Object.entries<unknown>({ ...draft }).filter(
    ([key, value]) => value !== saved?.[key as keyof Datapoint]
  );
  return { ...Object.fromEntries(changed.map(([key, value]) => [key, value ?? null])), name: draft.name };
}
