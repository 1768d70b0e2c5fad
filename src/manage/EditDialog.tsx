import { Button, LoadingPlaceholder } from '@grafana/ui';
import { type ReactNode, useCallback, useState } from 'react';

import { useLoaded } from '../fields/async';
import type { Editing } from '../fields/bind';
import type { Choices } from '../fields/choices';
import { Note, Problem } from '../fields/layout';
import { SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import type { Changes } from '../source/resources';
import { editsOf, saveEdits } from './changes';
import { DeleteForm, type Deletion } from './DeleteForm';
import { Dialog, Footer } from './Dialog';
import type { Labels } from './fieldNames';
import { RenameForm } from './RenameForm';
import { useSaving } from './saving';

/** What every dialog that edits is given. */
export interface DialogProps {
  source: DataSource;
  initialName?: string;
  mayDelete: boolean;
  onChanged: () => void;
  onDismiss: () => void;
}

interface Named {
  name: string;
  visibility?: string;
  retention?: string;
}

interface Props<T> extends DialogProps {
  /** Such as Datapoint. */
  noun: string;
  labels: Labels;
  names: Choices;
  load: (name: string) => Promise<T | undefined>;
  save: (changes: Changes, force?: boolean) => Promise<unknown>;
  rename?: (from: string, to: string) => Promise<unknown>;
  /** Also asked about a name that was not found, since what is hidden from everyone must be removable. */
  deletions: (name: string, saved?: T) => Deletion[];
  children: (draft: Editing<T>) => ReactNode;
}

/** Edits or creates one thing of the store. Only changed fields are sent, so that another's edit of the rest survives. */
export function EditDialog<T extends Named>(props: Props<T>) {
  const { source, noun, labels, load, save, rename, onChanged, onDismiss } = props;
  const [name, setName] = useState(props.initialName);
  const [edits, setEdits] = useState<Partial<T>>({});
  const [step, setStep] = useState<Deletion | 'rename'>();
  const found = useLoaded(useCallback(async () => (name ? load(name) : undefined), [load, name]));
  const thing = noun.toLowerCase();
  const saving = useSaving(`The ${thing} was not saved`, labels, (ask) =>
    saveEdits(source.resources, edits, ask, (changes, force) => save({ ...changes, name }, force)).then(onChanged)
  );
  const back = () => setStep(undefined);

  if (name && step === 'rename' && rename) {
    const run = async (to: string) => {
      await rename(name, to);
      setName(to);
      back();
    };
    return (
      <Dialog title={`Rename a ${thing}`} onDismiss={onDismiss}>
        <RenameForm name={name} rename={run} onBack={back} />
      </Dialog>
    );
  }
  if (typeof step === 'object') {
    return (
      <Dialog title={step.title} onDismiss={onDismiss}>
        <DeleteForm {...step} run={() => step.run().then(onChanged)} onBack={back} />
      </Dialog>
    );
  }

  const saved = found.value;
  const ready = name && !found.loading && !found.error;
  const aside = ready && (
    <>
      {saved && rename && (
        <Button variant="secondary" fill="text" onClick={() => setStep('rename')}>
          Rename
        </Button>
      )}
      {props.mayDelete &&
        props.deletions(name, saved).map((deletion) => (
          <Button key={deletion.title} variant="destructive" fill="text" onClick={() => setStep(deletion)}>
            {deletion.title}
          </Button>
        ))}
    </>
  );
  return (
    <Dialog title={`Edit a ${thing}`} onDismiss={onDismiss}>
      <SelectField
        label={noun}
        placeholder="Search, or type a new name"
        options={props.names}
        custom
        required
        width={120}
        value={name}
        onChange={(chosen) => {
          setName(chosen);
          setEdits(chosen === name ? edits : {});
        }}
      />
      <Problem title={`The ${thing} could not be loaded`} error={found.error} onRetry={found.reload} />
      {name && found.loading && <LoadingPlaceholder text="Loading…" />}
      {ready && !saved && <Note>No {thing} that you can see is saved under this name. Saving creates it.</Note>}
      {ready &&
        props.children({
          value: { ...saved, ...edits, name } as T,
          onChange: (draft) => setEdits(editsOf<T>({ ...saved, name } as T, draft)),
        })}
      <Footer message={saving.message} aside={aside}>
        <Button variant="secondary" onClick={onDismiss}>
          Cancel
        </Button>
        <Button disabled={!ready || saving.busy} onClick={saving.save}>
          Save
        </Button>
      </Footer>
    </Dialog>
  );
}
