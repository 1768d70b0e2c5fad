import { expect, test } from '@playwright/test';

import { ianaZone, timezones } from '../source/timezone';
import { matching, meaningOf } from './choices';

const options = [
  { value: 'hall/temp', description: 'Beside the office' },
  { value: 'floor2/office/temp' },
  { value: 'floor2/office/co2' },
  { value: 'bins', label: 'Grid cells' },
];

test('a search finds its words in any order and case, in names before descriptions', () => {
  expect(matching(options, 'Temp office').map(({ value }) => value)).toEqual(['floor2/office/temp', 'hall/temp']);
  expect(matching(options, '')).toEqual(options);
});

test('typed text is kept where any text will do, and else must point to one option', () => {
  expect(meaningOf('co2', options, true)).toBe('co2');
  expect(meaningOf('co2', options, false)).toBe('floor2/office/co2');
  expect(meaningOf('office', options, false)).toBeUndefined();
  expect(meaningOf('Grid cells', options, true)).toBe('bins');
  expect(meaningOf('1M', [{ value: '1m' }], true)).toBe('1M');
});

test('a zone is known by its city and by its former name', () => {
  expect(meaningOf('new york', timezones, true)).toBe('America/New_York');
  expect(meaningOf('Kiev', timezones, true)).toBe('Europe/Kyiv');
  expect(meaningOf('+05:45', timezones, true)).toBe('+05:45');
  expect(ianaZone('Asia/Calcutta')).toBe('Asia/Kolkata');
});
