import type { Locator, Page } from '@playwright/test';

import { expect, test, type User } from './user';

const ways: Record<string, (field: Locator, page: Page) => Promise<void>> = {
  Enter: (field) => field.press('Enter'),
  Tab: (field) => field.press('Tab'),
  'a click elsewhere': (_, page) => page.getByRole('heading', { level: 1 }).click(),
};

const daily = { datapoints: ['outdoor/temp'], aggregate: ['mean'], window: '1d', timezone: 'Europe/Vienna' };

async function typeOver(user: User, label: string, text: string): Promise<Locator> {
  const field = user.page.getByLabel(label, { exact: true });
  await field.click();
  await user.page.keyboard.press('ControlOrMeta+A');
  await user.page.keyboard.type(text);
  return field;
}

for (const [way, leave] of Object.entries(ways)) {
  test(`each kind of field saves what was typed over it on ${way} @both`, async ({ user, page }) => {
    await user.edit({ ...daily, fill: 'none', combine: 'sum' });
    await user.press('Options');
    const cases: Array<[label: string, text: string, saved: object]> = [
      ['Time zone', 'America/New_York', { timezone: 'America/New_York' }],
      ['Window', '50m', { window: '50m' }],
      ['Fill', 'previous', { fill: 'previous' }],
      ['Combine', 'Max', { combine: 'max' }],
      ['Datapoints', 'floor2/*/temp', { datapoints: ['outdoor/temp', 'floor2/*/temp'] }],
      ['Aggregate', 'p99', { aggregate: ['mean', 'p99'] }],
      ['Legend', 'Warmest', { alias: 'Warmest' }],
    ];
    for (const [label, text, saved] of cases) {
      await leave(await typeOver(user, label, text), page);
      await user.expectSaved(saved);
    }
  });
}

test('Enter without a choice changes nothing, and text that is no option is refused aloud', async ({ user, page }) => {
  await user.edit({ ...daily, combine: 'sum' });
  for (const label of ['Time zone', 'Window', 'Combine', 'Datapoints']) {
    await page.getByRole('combobox', { name: label, exact: true }).click();
    await expect(page.getByRole('option').first()).toBeVisible();
    await page.keyboard.press('Enter');
  }
  await user.type('Combine', 'total');
  await expect(page.getByText('"total" is not an option')).toBeVisible();
  expect(await user.saved()).toEqual({ ...daily, combine: 'sum' });
});

test('a click on Save takes the text of the field that has the focus', async ({ user, page }) => {
  await user.open({ page: 'query' });
  await user.press('Edit datapoint');
  await user.type('Datapoint', user.own);
  await page.getByRole('dialog').getByRole('combobox', { name: 'Zone' }).fill('campus/z');
  await user.press('Save');
  await expect.poll(() => user.send('GET', `datapoints?q=${user.own}`)).toContain('"zone":"campus/z"');
});

test('Escape closes a menu, and not the dialog around it @both', async ({ user, page }) => {
  await user.open({ page: 'query' });
  await user.press('Edit datapoint');
  await page.getByRole('dialog').getByRole('combobox', { name: 'Datapoint' }).fill('half');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('listbox')).toBeHidden();
  await expect(page.getByRole('dialog').getByRole('combobox', { name: 'Datapoint' })).toHaveValue('');
});

test('a lookup that fails says so, and can be tried again', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.open({ page: 'query' });
  await user.failOnce('datapoints');
  await page.getByRole('combobox', { name: 'Datapoints' }).click();
  await expect(page.getByRole('alert')).toContainText('The options could not be loaded');
  await user.press('Try again');
  await expect(page.getByRole('option').first()).toBeVisible();
});

test('zones are found by their present names', async ({ user }) => {
  await user.edit(daily);
  for (const timezone of ['Asia/Kolkata', 'Europe/Kyiv', 'Asia/Kathmandu']) {
    await user.type('Time zone', timezone.replace(/.*\//, ''));
    await user.expectSaved({ timezone });
    await expect.poll(() => user.runs.findLast(({ query }) => query.timezone === timezone)?.frames.length).toBe(1);
  }
});

const weather = {
  keyspace: 'demo',
  name: 'weather',
  time: { time: 'native' },
  values: 'wind',
  where: { station: 'city' },
};

const editors = {
  series: {
    ...daily,
    aggregate: 'increase',
    combine: 'sum',
    format: 'table',
    tags: { room: 'hall' },
    while: [{ datapoint: 'a', op: 'between', value: [1, 2] }, { hours: '1:00-2:00' }],
    then: [
      { pivot: 'k', expr: 'a', inputs: { b: 'c' } },
      { aggregate: 'max' },
      { aggregate: 'max', moving: '1d' },
      { combine: 'sum' },
      { top: 1 },
    ],
  },
  latest: { queryType: 'latest', table: { ...weather, shards: { month: 2 } }, show: 'overdue', format: 'table' },
  rows: { queryType: 'rows', table: weather, format: 'logs' },
  features: { queryType: 'features', layer: 'a', track: 'b', format: 'stops', aggregate: 'max', window: '1d' },
};

for (const [name, query] of Object.entries(editors)) {
  test(`no field of the ${name} editor drops typed text`, async ({ user, page }) => {
    await page.route('**/api/ds/query*', (route) => route.fulfill({ json: { results: {} } }));
    user.expectsRefusals = true;
    await user.edit(query);
    const editor = page.getByRole('region', { name: 'Query A' });
    await expect(editor.getByLabel('table' in query ? 'station' : 'Legend', { exact: true })).toBeVisible();
    await user.unfold(editor);
    // From the last, since a field changes only which ones follow it.
    const fields = editor.locator('input:not([type=radio], [type=checkbox])');
    const count = await fields.count();
    expect(count).toBeGreaterThan(10);
    for (let i = count - 1; i >= 0; i--) {
      const text = `typed${i}x`;
      await fields.nth(i).fill(text);
      await Object.values(ways)[i % 3]?.(page.locator(':focus'), page);
      // It is saved, or it names a new entry, or it is refused in so many words.
      const shown = editor.locator('label, [role=alert]').filter({ hasText: text });
      await expect
        .poll(async () => JSON.stringify(await user.saved()).includes(text) || (await shown.count()) > 0, text)
        .toBe(true);
    }
  });
}
