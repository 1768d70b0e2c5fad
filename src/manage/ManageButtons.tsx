import { CoreApp, type QueryEditorProps } from '@grafana/data';
import { locationService } from '@grafana/runtime';
import { Button, type IconName, Stack } from '@grafana/ui';
import { useState } from 'react';

import { useLoaded } from '../fields/async';
import { resolve } from '../query/TableFields';
import type { DataSource } from '../source/DataSource';
import { toList } from '../source/loose';
import { escapeWildcards, type Query, restarted, selectsFromStore } from '../source/query';
import type { Settings } from '../source/settings';
import { ianaZone } from '../source/timezone';
import { BulkDialog } from './BulkDialog';
import { DatapointDialog } from './DatapointDialog';
import { ImportDialog, type Imported } from './ImportDialog';
import { LayerDialog } from './LayerDialog';
import { ZoneDialog } from './ZoneDialog';

type Name = 'Import file' | 'Edit datapoint' | 'Edit many' | 'Edit zone' | 'Edit layer';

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
  const { value: may, error, reload } = useLoaded(source.resources.permissions);
  const [open, setOpen] = useState<Name>();
  if (error) {
    return (
      <Button variant="secondary" fill="text" size="sm" icon="sync" tooltip={error} onClick={reload}>
        Check my permissions again
      </Button>
    );
  }
  if (!may?.write) {
    return null;
  }
  const features = query.queryType === 'features';
  const timezone = ianaZone(data?.request?.timezone);
  const frame = data?.series.find(({ refId }) => refId === query.refId);
  const onDismiss = () => setOpen(undefined);
  const onChanged = () => {
    setOpen(undefined);
    onRunQuery();
  };
  const dialog = { source, mayDelete: may.delete, onChanged, onDismiss };
  const selectors = () => {
    const { datapoints, zone, datapointType, tags } = source.applyTemplateVariables(
      query,
      data?.request?.scopedVars ?? {}
    );
    return { datapoints, zone, datapointType, tags };
  };
  const show = ({ layer, datapoints, span }: Imported) => {
    const chosen = layer
      ? { queryType: 'features', layer }
      : { queryType: 'series', thin: true, datapoints: datapoints.map(escapeWildcards) };
    onChange({ ...restarted(query), ...chosen });
    if (span && app === CoreApp.PanelEditor) {
      // A dashboard follows its address, and a file's times seldom lie in the last six hours.
      locationService.partial({
        from: new Date(span.from - 1000).toISOString(),
        to: new Date(span.to + 1000).toISOString(),
      });
    }
    onChanged();
  };
  const renamed = (from: string, to: string) => {
    const names = toList(query.datapoints);
    if (names.includes(escapeWildcards(from))) {
      onChange({ ...query, datapoints: names.with(names.indexOf(escapeWildcards(from)), escapeWildcards(to)) });
    }
    onRunQuery();
  };
  const button = (name: Name, icon: IconName) => (
    <Button variant="secondary" size="sm" icon={icon} onClick={() => setOpen(name)}>
      {name}
    </Button>
  );
  return (
    <Stack wrap="wrap">
      {button('Import file', 'upload')}
      {selectsFromStore(query) && (
        <>
          {button('Edit datapoint', 'pen')}
          {button('Edit many', 'list-ul')}
          {button('Edit zone', 'sitemap')}
        </>
      )}
      {features && !query.table && button('Edit layer', 'layer-group')}
      {open === 'Import file' && (
        <ImportDialog {...dialog} route={features ? 'features' : 'readings'} timezone={timezone} onShow={show} />
      )}
      {open === 'Edit datapoint' && (
        <DatapointDialog
          {...dialog}
          initialName={frame?.fields.find(({ labels }) => labels?.datapoint)?.labels?.datapoint}
          range={data?.timeRange ?? range}
          timezone={timezone}
          onRenamed={renamed}
        />
      )}
      {open === 'Edit many' && <BulkDialog {...dialog} initial={selectors()} />}
      {open === 'Edit zone' && <ZoneDialog {...dialog} initialName={toList(selectors().zone)[0]} />}
      {open === 'Edit layer' && (
        <LayerDialog
          {...dialog}
          initialName={resolve(query.layer)}
          onDeleted={(name) => name === query.layer && onChange({ ...query, layer: undefined })}
        />
      )}
    </Stack>
  );
}
