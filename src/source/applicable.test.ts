import { readdirSync, readFileSync } from 'node:fs';

import { expect, test } from '@playwright/test';

import { split } from './applicable';
import type { Query } from './query';
import { unfinished } from './unfinished';

const texts = (folder: string, ending: string) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => readFileSync(`${folder}/${name}`, 'utf8'));

const documented = texts('docs', '.md')
  .flatMap((page) => [...page.matchAll(/```json query\n(.*?)```/gs)])
  .map(([, json = '']) => JSON.parse(json) as Query);

const provisioned = texts('provisioning/dashboards', '.json')
  .flatMap((json) => (JSON.parse(json) as { panels: Array<{ targets?: Query[] }> }).panels)
  .flatMap(({ targets = [] }) => targets);

test('the editor sends every query of the manual and the dashboards, and an edit drops none of its fields', () => {
  expect(Math.min(documented.length, provisioned.length)).toBeGreaterThan(10);
  for (const query of [...documented, ...provisioned]) {
    expect.soft(unfinished(query), JSON.stringify(query)).toBeUndefined();
    expect.soft(split(query).aside, JSON.stringify(query)).toEqual({});
  }
});
