import { type AnnotationSupport, DataSourcePlugin } from '@grafana/data';

import { AnnotationEditor, QueryEditor } from './query/QueryEditor';
import { Variables } from './query/Variables';
import { SettingsEditor } from './settings/SettingsEditor';
import { DataSource } from './source/DataSource';
import { isLegacy, type Query } from './source/query';
import type { Secrets, Settings } from './source/settings';

/** Grafana looks for these two editors on the data source. They join it here, since they depend on it. */
class DataSourceWithEditors extends DataSource {
  override variables: Variables = new Variables(this);
  override annotations: AnnotationSupport<Query> = {
    QueryEditor: AnnotationEditor,
    getDefaultQuery: () => ({ queryType: 'silences' }),
    prepareQuery: ({ target }) => (target && isLegacy(target) ? { ...target, format: 'table' } : target),
  };
}

export const plugin = new DataSourcePlugin<DataSource, Query, Settings, Secrets>(DataSourceWithEditors)
  .setConfigEditor(SettingsEditor)
  .setQueryEditor(QueryEditor);
