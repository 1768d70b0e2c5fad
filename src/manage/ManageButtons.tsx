import { CoreApp, type QueryEditorProps } from '@grafana/data';
import { locationService } from '@grafana/runtime';
import { Button, Stack } from '@grafana/ui';
import { useState } from 'react';

import { useLoaded } from '../fields/async';
import { resolve } from '../query/TableFields';
import type { DataSource } from '../source/DataSource';
import { escapeWildcards, type Query, restarted, selectsFromStore } from '../source/query';
import type { Settings } from '../source/settings';
import { ianaZone } from '../source/timezone';
import { DatapointDialog } from './DatapointDialog';
import { DeleteDialog } from './DeleteDialog';
import { ImportDialog, type Imported } from './ImportDialog';

/** Importing, editing and deleting, for those who may. The back end enforces it; this only hides what would be refused. */
export function ManageButtons({
  datasource: source,
  query,
  data,
  range,
  app,
  onChange,
  onRunQuery,
}: QueryEditorProps<DataSource, Query, Settings>) {
  const { value: may } = useLoaded(source.resources.permissions);
  const [open, setOpen] = useState<'import' | 'datapoint' | 'layer'>();
  if (!may?.write) {
    return null;
  }
  const features = query.queryType === 'features';
  const layer = resolve(query.layer);
  const frame = data?.series.find(({ refId }) => refId === query.refId);
  const dialog = { source, timezone: ianaZone(data?.request?.timezone), onDismiss: () => setOpen(undefined) };
  const changed = () => {
    setOpen(undefined);
    onRunQuery();
  };
  const show = ({ layer, datapoints, span }: Imported) => {
    const chosen = layer
      ? { queryType: 'features', layer }
      : { queryType: 'series', thin: true, datapoints: datapoints.map(escapeWildcards) };
    onChange({ ...restarted(query), ...chosen });
    if (span && app === CoreApp.PanelEditor) {
      // A dashboard follows its address, and a file's readings seldom lie in the last six hours.
      locationService.partial({
        from: new Date(span.from - 1000).toISOString(),
        to: new Date(span.to + 1000).toISOString(),
      });
    }
    changed();
  };
  const button = { variant: 'secondary', size: 'sm' } as const;
  return (
    <Stack>
      <Button {...button} icon="upload" onClick={() => setOpen('import')}>
        Import file
      </Button>
      {selectsFromStore(query) && (
        <Button {...button} icon="pen" onClick={() => setOpen('datapoint')}>
          Edit datapoint
        </Button>
      )}
      {features && layer && may.delete && (
        <Button {...button} icon="trash-alt" onClick={() => setOpen('layer')}>
          Delete layer
        </Button>
      )}
      {open === 'import' && <ImportDialog {...dialog} route={features ? 'features' : 'readings'} onShow={show} />}
      {open === 'datapoint' && (
        <DatapointDialog
          {...dialog}
          initialName={frame?.fields.find(({ labels }) => labels?.datapoint)?.labels?.datapoint}
          mayDelete={may.delete}
          range={data?.timeRange ?? range}
          onChanged={changed}
        />
      )}
      {open === 'layer' && layer && (
        <DeleteDialog
          title="Delete layer"
          body={`This removes ${layer} with all its features.`}
          run={() => source.resources.deleteLayer(layer)}
          onDeleted={() => {
            onChange({ ...query, layer: undefined });
            changed();
          }}
          onDismiss={dialog.onDismiss}
        />
      )}
    </Stack>
  );
}
