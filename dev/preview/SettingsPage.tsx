import type { DataSourceSettings } from '@grafana/data';
import { isFetchError } from '@grafana/runtime';
import { Alert, Box, Button } from '@grafana/ui';
import { useState } from 'react';

import { call } from './api';
import { EditorBox } from './editors';
import type { Plugin } from './plugin';

interface Health {
  status: string;
  message: string;
}

export function SettingsPage({ plugin, initial }: { plugin: Plugin; initial: DataSourceSettings }) {
  const { ConfigEditor } = plugin.components;
  const [options, setOptions] = useState(initial);
  const [health, setHealth] = useState<Health>();
  const save = async () => {
    const url = `/api/datasources/uid/${options.uid}`;
    setHealth(undefined);
    try {
      setOptions((await call<{ datasource: DataSourceSettings }>('PUT', url, options)).datasource);
      setHealth(await call<Health>('GET', `${url}/health`));
    } catch (error) {
      setHealth(isFetchError<Health>(error) ? error.data : { status: 'ERROR', message: String(error) });
    }
  };
  return (
    <EditorBox name="Settings">
      <Box padding={2}>
        {ConfigEditor && <ConfigEditor options={options} onOptionsChange={setOptions} />}
        {health && <Alert severity={health.status === 'OK' ? 'success' : 'error'} title={health.message} />}
        <Button onClick={() => void save()}>Save &amp; test</Button>
      </Box>
    </EditorBox>
  );
}
