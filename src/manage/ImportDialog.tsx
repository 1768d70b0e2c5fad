import {
  Alert,
  Button,
  FileDropzone,
  FileDropzoneDefaultChildren,
  LoadingPlaceholder,
  Modal,
  Stack,
  Text,
  useTheme2,
} from '@grafana/ui';
import { useCallback, useEffect, useRef, useState } from 'react';

import { useAction, useLoaded } from '../fields/async';
import { binder, type Editing } from '../fields/bind';
import { RadioField, TextField } from '../fields/inputs';
import { Fields, Folded, Note, Problem, summarize } from '../fields/layout';
import { searchIn, SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import type { WriteOptions, WriteRoute } from '../source/resources';
import { ImportPreview } from './ImportPreview';
import { Parts, readText } from './Parts';
import { ReadFields } from './ReadFields';
import { type Outcome, preview, type Progress, spellCounts, store, type Upload } from './upload';

export interface Imported extends Outcome {
  layer?: string;
}

interface Props {
  source: DataSource;
  /** What the query is about, and so what the file most likely holds. */
  route: WriteRoute;
  timezone: string;
  onShow: (imported: Imported) => void;
  onDismiss: () => void;
}

export function ImportDialog(props: Props) {
  const [file, setFile] = useState<File>();
  return (
    <Modal title="Import a file" isOpen closeOnBackdropClick={false} onDismiss={props.onDismiss}>
      {file ? (
        <ImportForm {...props} file={file} onBack={() => setFile(undefined)} />
      ) : (
        <FileDropzone options={{ multiple: false, onDrop: ([dropped]) => setFile(dropped) }}>
          <FileDropzoneDefaultChildren
            primaryText="Drop a file, or click to choose one"
            secondaryText="Readings as CSV, JSON or line protocol. Map features as GeoJSON or CSV."
          />
        </FileDropzone>
      )}
    </Modal>
  );
}

function startingOptions({ name }: File, route: WriteRoute): WriteOptions {
  const format = /json[ls]?$/i.test(name)
    ? 'json'
    : /\.(lp|influx)$/i.test(name) && route === 'readings'
      ? 'influx'
      : 'csv';
  return route === 'features' ? { format, layer: name.replace(/\.\w+$/, '') } : { format };
}

function ImportForm({
  source,
  file,
  timezone,
  onShow,
  onBack,
  onDismiss,
  ...props
}: Props & { file: File; onBack: () => void }) {
  const [route, setRoute] = useState(/\.geojson\w*$/i.test(file.name) ? 'features' : props.route);
  const [options, setOptions] = useState(() => startingOptions(file, route));
  const { format = 'csv', charset } = options;
  const cut = useLoaded(
    useCallback(async () => new Parts(await readText(file, charset), format), [file, charset, format])
  );
  const { resources } = source;
  const parts = cut.value;
  const dryRun = useLoaded(
    useCallback(async () => parts && preview({ resources, route, parts, options }), [resources, route, parts, options])
  );
  const { start, stop, progress, outcome, error } = useImport();
  const problem = cut.error ?? dryRun.error;

  if (outcome) {
    const left = spellCounts(outcome.left);
    return (
      <>
        <Alert severity="success" title={`Stored ${outcome.stored.toLocaleString()} ${route}`}>
          {left && `Left out: ${left}.`}
        </Alert>
        <Modal.ButtonRow>
          <Button variant="secondary" onClick={onDismiss}>
            Close
          </Button>
          <Button autoFocus onClick={() => onShow({ ...outcome, layer: options.layer })}>
            Show in this query
          </Button>
        </Modal.ButtonRow>
      </>
    );
  }
  if (progress) {
    return <ProgressView {...progress} name={file.name} onStop={stop} />;
  }
  const read = dryRun.value?.read;
  return (
    <Stack direction="column" gap={1.5}>
      <Text weight="medium" truncate element="p">
        {file.name}
      </Text>
      <Fields>
        <RadioField
          label="Import as"
          options={[
            { value: 'readings', label: 'Readings' },
            { value: 'features', label: 'Map features' },
          ]}
          value={route}
          onChange={(chosen) => {
            setRoute(chosen);
            setOptions(startingOptions(file, chosen));
          }}
        />
        <NameFields source={source} route={route} value={options} onChange={setOptions} />
      </Fields>
      <Folded
        title="How it is read"
        insist={Boolean(problem)}
        summary={summarize({
          Time: read?.time,
          'Time zone': read?.timezone,
          'Date order': read?.dateOrder,
          'Decimal mark': read?.decimal,
        })}
      >
        <ReadFields route={route} receipt={dryRun.value} value={options} onChange={setOptions} />
      </Folded>
      {read?.timezone === 'UTC' && !options.timezone && timezone !== 'UTC' && (
        <Alert severity="info" title="The file's times are taken for UTC" bottomSpacing={0}>
          <Button variant="secondary" size="sm" onClick={() => setOptions({ ...options, timezone })}>
            They are in {timezone}
          </Button>
        </Alert>
      )}
      <Problem title="The file cannot be read this way" error={problem} />
      <Problem title="The import did not finish" error={error} />
      {parts && dryRun.value && (
        <ImportPreview route={route} receipt={dryRun.value} partial={parts.count > 1} timezone={timezone} />
      )}
      {!dryRun.value && !problem && <LoadingPlaceholder text="Reading the file…" />}
      <Modal.ButtonRow>
        <Button variant="secondary" onClick={onBack}>
          Choose another file
        </Button>
        <Button disabled={!dryRun.value} onClick={() => parts && start({ resources, route, parts, options })}>
          Import
        </Button>
      </Modal.ButtonRow>
    </Stack>
  );
}

function NameFields({ source, route, ...props }: Editing<WriteOptions> & { source: DataSource; route: WriteRoute }) {
  const bind = binder(props);
  if (route === 'readings') {
    return (
      <>
        <TextField
          label="Datapoint"
          hint="The name for a file with one series."
          placeholder="From the file"
          width={24}
          grow
          {...bind('datapoint')}
        />
        <TextField label="Prefix" hint="Put before every name, such as floor2/." width={20} {...bind('prefix')} />
      </>
    );
  }
  return (
    <>
      <SelectField
        label="Layer"
        hint="Choose one, or type a new name."
        options={searchIn(() => source.list({ of: 'layers' }))}
        custom
        required
        grow
        {...bind('layer')}
      />
      <TextField
        label="ID property"
        hint="A feature replaces the one with the same ID."
        placeholder="Auto"
        {...bind('id')}
      />
      <TextField
        label="Time property"
        hint="Without one, features show whatever the time range."
        placeholder="None"
        value={[props.value.time].flat()[0]}
        onChange={(time) => bind('time').onChange(time ? [time] : undefined)}
      />
      <TextField
        label="Visibility property"
        hint="The property that holds each feature's labels."
        placeholder="None"
        width={18}
        {...bind('visibility')}
      />
    </>
  );
}

function useImport() {
  const { run, busy, error } = useAction();
  const [progress, setProgress] = useState<Progress>();
  const [outcome, setOutcome] = useState<Outcome>();
  const running = useRef<AbortController>(undefined);
  const stop = useCallback(() => running.current?.abort(), []);
  useEffect(() => stop, [stop]);
  const start = (upload: Upload) => {
    const { signal } = (running.current = new AbortController());
    run(() => store(upload, signal, setProgress).then(setOutcome));
  };
  return { start, stop, outcome, error, progress: busy ? progress : undefined };
}

function ProgressView({ storing, done, name, onStop }: Progress & { name: string; onStop: () => void }) {
  const { colors } = useTheme2();
  return (
    <Stack direction="column">
      <Text element="p">
        {storing ? 'Storing' : 'Checking'} {name}…
      </Text>
      {/* Storing takes most of the time. */}
      <progress
        aria-label="Import"
        value={storing ? 0.2 + 0.8 * done : 0.2 * done}
        style={{ width: '100%', accentColor: colors.primary.main }}
      />
      <Note>Closing this dialog stops the import.</Note>
      <Modal.ButtonRow>
        <Button variant="secondary" onClick={onStop}>
          Stop
        </Button>
      </Modal.ButtonRow>
    </Stack>
  );
}
