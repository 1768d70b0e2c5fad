import * as emotion from '@emotion/css';
import * as data from '@grafana/data';
import * as runtime from '@grafana/runtime';
import * as ui from '@grafana/ui';
import * as react from 'react';
import * as jsx from 'react/jsx-runtime';
import * as rxjs from 'rxjs';

import manifest from '../../plugin.json';
import { call, send } from './api';
import { templateService } from './templates';

export const assets = `/public/plugins/${manifest.id}`;

const libraries: Record<string, unknown> = {
  '@emotion/css': emotion,
  '@grafana/data': data,
  '@grafana/runtime': runtime,
  '@grafana/ui': ui,
  react,
  'react/jsx-runtime': jsx,
  rxjs,
};

export type Source = runtime.DataSourceWithBackend;

export interface Plugin {
  source: Source;
  components: data.DataSourcePlugin<data.DataSourceApi>['components'];
}

/** Gives the built module the services that Grafana would, and makes one data source of it. */
export async function loadPlugin(uid: string): Promise<Plugin> {
  const [{ DataSourceClass, components }, saved] = await Promise.all([
    loadModule(),
    call<data.DataSourceInstanceSettings>('GET', `/api/datasources/uid/${uid}`),
  ]);
  const settings = { ...saved, meta: manifest as unknown as data.DataSourcePluginMeta };
  runtime.setBackendSrv({ fetch: send } as runtime.BackendSrv);
  runtime.setDataSourceSrv({ getInstanceSettings: () => settings } as unknown as runtime.DataSourceSrv);
  runtime.setTemplateSrv(templateService);
  return { source: new DataSourceClass(settings) as Source, components };
}

function loadModule(): Promise<data.DataSourcePlugin<data.DataSourceApi>> {
  return new Promise((resolve, reject) => {
    const define = (
      names: string[],
      factory: (...given: unknown[]) => { plugin: data.DataSourcePlugin<data.DataSourceApi> }
    ) => {
      Reflect.deleteProperty(window, 'define'); // or Monaco would take it for its own loader
      resolve(factory(...names.map((name) => libraries[name])).plugin);
    };
    Object.assign(window, { define });
    const onerror = () => reject(new Error('dist/module.js is missing: run npm run build'));
    document.head.append(Object.assign(document.createElement('script'), { src: `${assets}/module.js`, onerror }));
  });
}
