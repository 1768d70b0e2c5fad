import { expect, test } from '@playwright/test';

import { templateService, variableStates } from '../../dev/preview/templates';
import { interpolate } from './interpolate';
import type { Query } from './query';
import { Templates } from './Templates';

variableStates.set('x', { value: 'X' });
variableStates.set('sites', { value: ['a', 'b*'] });
variableStates.set('ids', {
  value: ['1', '2'],
  options: ['1', '2', '3'].map((value) => ({ value, text: `Pump ${value}` })),
});

const fill = (query: Partial<Query>) => interpolate({ refId: 'A', ...query }, new Templates(templateService));
const each = (keys: string) => Object.fromEntries(keys.split(' ').map((key) => [key, '$x']));

test('no field keeps a variable', () => {
  const query = {
    ...each('datapoints zone datapointType alias aggregate window timezone origin shift fill maxHold combine by'),
    ...each('show pivot maxAge longerThan labels lookBack columns search limit body level tag column'),
    ...each('layer bbox filter track property precision within maxGap radius'),
    tags: each('room'),
    counter: each('rollover maxRate'),
    while: [each('datapoint value'), each('hours weekdays months')],
    then: [{ ...each('expr unit pivot aggregate window per moving combine by top bottom of'), inputs: each('price') }],
    table: { ...each('keyspace name every timezone values labels latitude longitude settledAfter'), where: each('id') },
  };
  const filled = JSON.stringify(fill(query));
  expect(filled).not.toContain('$');
  expect(filled.match(/X/g)).toHaveLength(JSON.stringify(query).split('$').length - 1);
});

test('a raw variable gives a pattern for each value', () => {
  expect(fill({ datapoints: 'v/$sites' }).datapoints).toEqual(['v/a', 'v/b\\*']);
  expect(fill({ datapoints: 'v/${sites:raw}' }).datapoints).toEqual(['v/a', 'v/b*']);
});

test('only names that variables multiply into may be unknown', () => {
  expect(fill({ datapoints: 'v/$sites/$ids' }).ignoreUnknown).toBe(true);
  expect(fill({ table: { where: { site: '$sites', id: '$ids' } } }).ignoreUnknown).toBe(true);
  expect(fill({ datapoints: ['v/$x/$ids', '$sites'] }).ignoreUnknown).toBeUndefined();
});

test('a column with names gets the texts of its chosen values', () => {
  const table = { where: { id: '$ids', other: '$ids' }, names: { id: { 1: 'Old', 9: 'Typed' } } };
  expect(fill({ table }).table).toHaveProperty('names', { id: { 1: 'Pump 1', 2: 'Pump 2', 9: 'Typed' } });
});

test('a number in where is a value, and empty text leaves the column open', () => {
  expect(fill({ table: { where: { shard: 0, site: '' } } }).table).toEqual({ where: { shard: ['0'], site: '' } });
});
