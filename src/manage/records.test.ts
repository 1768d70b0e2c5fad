import { expect, test } from '@playwright/test';

import { recordsOf } from './records';

function pieces(text: string, format: string): string[] {
  const { start, ends } = recordsOf(text, format);
  return ends.map((end, i) => text.slice(ends[i - 1] ?? start, end));
}

test('a row of CSV ends at a line break outside quotes', () => {
  expect(pieces('a,"b\n""c"""\r\n5",d\re', 'csv')).toEqual(['a,"b\n""c"""\r\n', '5",d\r', 'e']);
});

test('a record of JSON is an object of a list, of a FeatureCollection, or on its own', () => {
  expect(pieces('[{"a":"}"},{"b":[1]}]', 'json')).toEqual(['{"a":"}"}', ',{"b":[1]}']);
  expect(pieces('{"bbox":[1],"features":[{"a":1},{}]}', 'json')).toEqual(['{"a":1}', ',{}']);
  expect(pieces('{"a":1}\n{"a":2}\n', 'json')).toEqual(['{"a":1}', '\n{"a":2}']);
});
