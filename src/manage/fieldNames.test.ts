import { expect, test } from '@playwright/test';

import { withFieldNames } from './fieldNames';
import { importLabels } from './importLabels';

const ofImports = {
  'add decimal=point or decimal=comma': 'set “Decimal mark” = point or “Decimal mark” = comma',
  'if that is right, add allowFuture=true': 'if that is right, set “Allow future” = on',
  'name the columns of one table with time and value':
    'name the columns of one table with “Time columns” and “Value columns”',
  'name both with time=…&time=…': 'name both with “Time columns”',
  'add datapoint, or series for a column': 'set “Datapoint”, or “Series columns” for a column',
  'timezone: unknown zone "with time=1"': '“Time zone”: unknown zone "with time=1"',
  'rows with the same datapoint and time differ': 'rows with the same datapoint and time differ',
  'line 7, column 1 (time): the time is missing': 'line 7, column 1 (time): the time is missing',
};

for (const [sent, shown] of Object.entries(ofImports)) {
  test(`an import's refusal: ${sent}`, () => expect(withFieldNames(sent, importLabels('readings'))).toBe(shown));
}

test("a refused save names the form's fields, and leaves the user's own text alone", () => {
  const labels = { min: 'Min', max: 'Max', sampleInterval: 'Sample interval', formula: 'Expression' };
  expect(withFieldNames('datapoint "max": min (5) is above max (3)', labels)).toBe(
    'datapoint "max": “Min” (5) is above “Max” (3)'
  );
  expect(withFieldNames('the formula of "a": sampleInterval: "x" is no duration', labels)).toBe(
    'the formula of "a": “Sample interval”: "x" is no duration'
  );
  expect(withFieldNames('the formula of "a" depends on itself', {})).toBe('the formula of "a" depends on itself');
});
