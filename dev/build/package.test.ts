import { existsSync, readFileSync } from 'node:fs';

import { expect, test } from '@playwright/test';

import plugin from '../../plugin.json' with { type: 'json' };
import oldest from '../preview/oldest/package.json' with { type: 'json' };

test("the plugin's page has no relative link or picture, which Grafana could not follow", () => {
  const page = readFileSync('src/README.md', 'utf8');
  const targets = [...page.matchAll(/(?:\]\(|\]: |\b(?:src|href)=["']?)([^\s)"'>]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !/^(https:\/\/|#)/.test(target ?? ''))).toEqual([]);
});

test('the pictures and dashboards that plugin.json names exist', () => {
  const { logos, screenshots } = plugin.info;
  const paths = [logos.small, logos.large, ...[...screenshots, ...plugin.includes].map(({ path }) => path)];
  expect(paths.filter((path) => !existsSync(`src/${path}`))).toEqual([]);
});

test('a bundled dashboard reads whichever data source is chosen', () => {
  for (const { path } of plugin.includes) {
    const uids = new Set<unknown>();
    JSON.parse(readFileSync(`src/${path}`, 'utf8'), (key, value: { uid?: string }) => {
      if (key === 'datasource') {
        uids.add(value.uid);
      }
      return value;
    });
    expect([...uids], path).toEqual(['${source}']);
  }
});

test('the oldest libraries under test are those of the oldest Grafana that plugin.json admits', () => {
  expect(plugin.dependencies.grafanaDependency).toBe(`>=${oldest.dependencies['@grafana/ui']}`);
});
