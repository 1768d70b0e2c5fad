import { DataSourcePlugin } from '@grafana/data';

import { QueryEditor } from './query/QueryEditor';
import { SettingsEditor } from './settings/SettingsEditor';
import { DataSource } from './source/DataSource';
import type { Query } from './source/query';
import type { Secrets, Settings } from './source/settings';

export const plugin = new DataSourcePlugin<DataSource, Query, Settings, Secrets>(DataSource)
  .setConfigEditor(SettingsEditor)
  .setQueryEditor(QueryEditor);
