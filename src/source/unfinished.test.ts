import { expect, test } from '@playwright/test';

import type { Query } from './query';
import { unfinished } from './unfinished';

const table = { name: 't', time: { at: 'native' } };
const cases: Array<[Partial<Query>, string | undefined]> = [
  [{}, 'Choose datapoints, a zone, a type or a tag.'],
  [{ target: 'SELECT id, v, at FROM t' }, undefined],
  [{ table }, 'Choose the time column and the values.'],
  [{ queryType: 'rows', table }, undefined],
  [{ queryType: 'rows', table: { ...table, where: { site: [] } } }, 'Choose a value for site.'],
  [{ zone: 'a', while: [{ op: '>', value: 0 }, {}] }, 'Give condition 2 hours, weekdays or months.'],
  [{ zone: 'a', while: { op: 'between', value: ['1', ''] } }, 'Give condition 1 a value.'],
  [{ zone: 'a', format: 'periods' }, 'Add the condition whose periods to list.'],
  [{ zone: 'a', then: [{ cumulative: true }, { pivot: 'key', expr: '' }] }, 'Give step 2 an expression.'],
  [{ queryType: 'features', table }, 'Choose the time, latitude and longitude columns.'],
  [{ queryType: 'features', layer: 'l', format: 'visits' }, 'Choose the layer of the places that are visited.'],
  [{ queryType: 'features', layer: 'l', format: 'stops', aggregate: 'max' }, undefined],
];

test('a query waits for what it lacks, and for nothing else', () => {
  for (const [query, advice] of cases) {
    expect(unfinished({ refId: 'A', ...query }), JSON.stringify(query)).toBe(advice);
  }
});
