import { Alert, Button, FileDropzone, FileDropzoneDefaultChildren, LoadingPlaceholder, Text } from '@grafana/ui';
import { useCallback, useEffect, useMemo, useState } from 'react';

import { RadioField } from '../fields/inputs';
import { Fields, Folded, Problem, summarize } from '../fields/layout';
import type { DataSource } from '../source/DataSource';
import { messageOf, type WriteRoute } from '../source/resources';
import { type Plan, preview, type Preview } from './check';
import { Dialog, Footer } from './Dialog';
import { withFieldNames } from './fieldNames';
import { importLabels } from './importLabels';
import { ImportOutcome, ImportProgress } from './ImportOutcome';
import { ImportPreview } from './ImportPreview';
import { Parts } from './Parts';
import { NameFields, ReadFields, spellDateOrder } from './ReadFields';
import { readText } from './readText';
import type { ImportOptions, Upload } from './send';
import { useImport } from './useImport';

const title = 'Import a file';

export interface Imported extends Pick<Plan, 'datapoints' | 'span'> {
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
  if (file) {
    return <FileImport {...props} file={file} onBack={() => setFile(undefined)} />;
  }
  return (
    <Dialog title={title} onDismiss={props.onDismiss}>
      <FileDropzone options={{ multiple: false, onDrop: ([dropped]) => setFile(dropped) }}>
        <FileDropzoneDefaultChildren
          primaryText="Drop a file, or click to choose one"
          secondaryText="Readings as CSV, JSON or line protocol. Map features as GeoJSON, JSON or CSV."
        />
      </FileDropzone>
      <Footer>
        <Button variant="secondary" onClick={props.onDismiss}>
          Cancel
        </Button>
      </Footer>
    </Dialog>
  );
}

function startingOptions({ name }: File, route: WriteRoute): ImportOptions {
  const lineProtocol = /\.(lp|influx)$/i.test(name) && route === 'readings';
  const format = /json[ls]?$/i.test(name) ? 'json' : lineProtocol ? 'influx' : 'csv';
  return route === 'features' ? { format, layer: name.replace(/\.\w+$/, '') } : { format };
}

/** Shows the last dry run until the next has answered, so that the dialog does not jump at each change. */
function usePreview(prepare: (signal: AbortSignal) => Promise<Upload>) {
  const [shown, setShown] = useState<{ value?: Preview; error?: string }>({});
  useEffect(() => {
    const overtaken = new AbortController();
    const { signal } = overtaken;
    prepare(signal)
      .then(preview)
      .then(
        (value) => signal.aborted || setShown({ value }),
        (error: unknown) => signal.aborted || setShown(({ value }) => ({ value, error: messageOf(error) }))
      );
    return () => overtaken.abort();
  }, [prepare]);
  return shown;
}

function FileImport({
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
  const labels = importLabels(route, format);
  const cut = useMemo(() => readText(file, charset).then((text) => new Parts(text, format)), [file, charset, format]);
  const prepare = useCallback(
    async (signal: AbortSignal): Promise<Upload> => ({
      route,
      options,
      parts: await cut,
      write: (parameters, body) => source.resources.write(route, parameters, body, signal),
    }),
    [source, route, options, cut]
  );
  const { start, stop, progress, outcome, message } = useImport(prepare, labels);
  const dryRun = usePreview(prepare);

  if (progress) {
    // Closing stops the import, and leaves its account to be read.
    return (
      <Dialog title={title} used onDismiss={stop}>
        <ImportProgress {...progress} name={file.name} onStop={stop} />
      </Dialog>
    );
  }
  if (outcome) {
    const show = () => onShow({ ...outcome.account.plan, layer: options.layer });
    return (
      <Dialog title={title} used onDismiss={onDismiss}>
        <ImportOutcome {...outcome} labels={labels} onShow={show} onResume={start} onDismiss={onDismiss} />
      </Dialog>
    );
  }
  const problem = dryRun.error && withFieldNames(dryRun.error, labels);
  const receipt = dryRun.value?.receipt;
  const read = problem ? undefined : receipt?.read;
  const fields = { route, receipt, value: options, onChange: setOptions };
  return (
    <Dialog title={title} used onDismiss={onDismiss}>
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
        <NameFields source={source} {...fields} />
      </Fields>
      <Folded
        title="How it is read"
        insist={Boolean(problem || message)}
        summary={summarize({
          Time: read?.time,
          [labels.timezone]: read?.timezone,
          [labels.dateOrder]: spellDateOrder(read?.dateOrder),
          [labels.decimal]: read?.decimal,
        })}
      >
        <ReadFields {...fields} />
      </Folded>
      {read?.timezone === 'UTC' && !options.timezone && timezone !== 'UTC' && (
        <Alert severity="info" title="The file's times are taken for UTC" bottomSpacing={0}>
          <Button variant="secondary" size="sm" onClick={() => setOptions({ ...options, timezone })}>
            They are in {timezone}
          </Button>
        </Alert>
      )}
      {dryRun.value && !problem && <ImportPreview {...dryRun.value} route={route} timezone={timezone} />}
      {!dryRun.value && !problem && <LoadingPlaceholder text="Reading the file…" />}
      <Footer message={message || <Problem title="The file cannot be read this way" error={problem} />}>
        <Button variant="secondary" onClick={onBack}>
          Choose another file
        </Button>
        <Button onClick={start}>Import</Button>
      </Footer>
    </Dialog>
  );
}
