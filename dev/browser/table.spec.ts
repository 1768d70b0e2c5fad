import { expect, test } from './user';

const filled = expect.arrayContaining([expect.any(Number)]);

test('a table is graphed from the proposed mapping, which can be corrected @both', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.open({ page: 'query', from: 'now-60d' });
  await user.pick('Table');
  await user.choose('Keyspace', 'demo');
  await user.choose('Table', 'weather');
  await user.expectSeries({ humidity: filled, temperature: filled, wind: filled }, 'field');
  expect(user.runs.at(-1)?.query.table).toMatchObject({
    time: { time: 'native' },
    bucket: { month: 'yyyyMM' },
    every: '1mo',
  });
  await user.expectOptions('station', ['*Every value', 'airport', 'city', 'summit']);

  await page
    .getByRole('button', { name: 'Mapping', exact: true, expanded: false })
    .or(page.getByLabel('Origin'))
    .click();
  await user.choose('Bucket: month', 'yyyy-MM');
  await expect(page.getByRole('alert', { name: 'The query failed' })).toContainText('month');
  await user.choose('Bucket: month', 'yyyyMM');
  await user.pick('Latest');
  const one = [expect.any(Number)];
  await user.expectSeries({ humidity: one, temperature: one, wind: one }, 'field');
});

test('a doubt about a mapping is shown, and opens it', async ({ user, page }) => {
  await user.open({ page: 'query' });
  await user.pick('Table');
  await user.choose('Keyspace', 'system_schema');
  await user.choose('Table', 'dropped_columns');
  await expect(page.getByRole('alert')).toContainText('No column outside the key holds numbers');
  await expect(page.getByRole('combobox', { name: 'Time: dropped_time' })).toHaveValue('native');
  await expect(page.getByText('Choose the time column and the values.')).toBeVisible();
  expect(user.runs).toEqual([]);
  await user.press('The mapping is right');
  await expect(page.getByRole('alert')).toBeHidden();
});

const weather = {
  keyspace: 'demo',
  name: 'weather',
  time: { time: 'native' },
  bucket: { month: 'yyyyMM' },
  every: '1mo',
  timezone: 'Europe/Vienna',
  values: ['wind'],
  where: { station: ['city'] },
};

test('a corrected mapping survives Enter in Table, the same table again, and a look at the store', async ({
  user,
  page,
}) => {
  await user.edit({ queryType: 'series', table: weather });
  await page.getByRole('combobox', { name: 'Table', exact: true }).click();
  await expect(page.getByRole('option', { name: 'weather' })).toBeVisible();
  await page.keyboard.press('Enter');
  await user.choose('Table', 'weather');
  await user.choose('Keyspace', 'system_schema', 'demo');
  await user.choose('Table', 'weather');
  await user.pick('Store');
  await user.pick('CQL');
  await user.pick('Series');
  await user.pick('Table');
  await user.type('station', 'summit');
  await expect
    .poll(() => user.saved())
    .toEqual({ queryType: 'series', table: { ...weather, where: { station: ['city', 'summit'] } } });
});

test('an option can be clicked the moment that the pointer arrives', async ({ user, page }) => {
  await user.edit({ table: {} });
  await page.getByRole('combobox', { name: 'Keyspace' }).click();
  const option = page.getByRole('option', { name: 'system_schema' });
  await option.scrollIntoViewIfNeeded();
  const { x = 0, y = 0 } = (await option.boundingBox()) ?? {};
  await page.mouse.click(x + 20, y + 10);
  await user.expectSaved({ table: { keyspace: 'system_schema' } });
  await expect(page.getByRole('combobox', { name: 'Table', exact: true })).toBeVisible();
});

test('a table that could not be sampled can be tried again', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.edit({ table: { keyspace: 'demo' } });
  await user.failOnce('mapping');
  await user.failOnce('columns');
  await user.choose('Table', 'weather');
  await expect(page.getByRole('alert')).toContainText('Bad Gateway');
  await user.press('Try again');
  await user.expectSeries({ humidity: filled, temperature: filled, wind: filled }, 'field');
});

test('a table is read as rows, as logs and as annotations', async ({ user, page }) => {
  const table = { ...weather, timezone: undefined };
  await user.edit(
    { table },
    { annotations: { list: [{ name: 'Events', enable: true, target: { refId: 'A', queryType: 'rows', table } }] } }
  );
  await user.pick('Rows');
  await user.type('Limit', '3');
  await user.choose('Columns', 'station', 'wind');
  await expect(user.panel().getByRole('columnheader')).toHaveText(['time', 'station', 'wind']);
  user.expectsRefusals = true; // until the message column is chosen
  await user.pick('Logs');
  await user.choose('Message column', 'station');
  await expect(user.panel().getByRole('row')).toHaveText([/city/, /city/, /city/]);
  await user.type('Search', 'summit');
  await expect(user.panel()).toContainText('No data');

  await user.pick('Series');
  await user.press('Back to dashboard');
  await user.press('Events');
  await user.type('Limit', '2');
  await expect(page.getByLabel('Annotation', { exact: true })).toHaveCount(2);
});

test('keeping rows is offered with its evidence, is never on unasked, and can be undone', async ({ user, page }) => {
  // The demo writes a year at once, which would speak against keeping anything.
  const suggested = { settledAfter: '1h', evidence: 'The sampled rows were all written within 4s of their time.' };
  await page.route('**/resources/mapping?*', async (route) =>
    route.fulfill({ json: { ...((await (await route.fetch()).json()) as object), suggested } })
  );
  await user.edit({ table: { keyspace: 'demo' } });
  await user.choose('Table', 'weather');
  await user.press('Keep in memory');
  await expect(page.getByText(suggested.evidence)).toBeVisible();
  expect((await user.saved()).table).not.toHaveProperty('settledAfter');
  await user.press('Use 1h');
  await expect.poll(() => user.runs.at(-1)?.query.table).toMatchObject({ settledAfter: '1h' });
  await user.expectSeries({ humidity: filled, temperature: filled, wind: filled }, 'field');

  const answer = page.waitForResponse('**/resources/cache*');
  await user.press('Forget what is kept');
  expect(((await (await answer).json()) as { forgotten: number }).forgotten).toBeGreaterThan(0);
  await expect(page.getByText('Forgotten, for every table')).toBeVisible();
});

test("a variable's texts name a table's series, and an ad hoc filter offers its labels", async ({ user, page }) => {
  const options = [
    { value: 'city', text: 'Town hall' },
    { value: 'summit', text: 'The peak' },
  ];
  const list = [
    { type: 'custom', name: 'place', options, multi: true, current: { value: ['city', 'summit'] } },
    { type: 'adhoc', name: 'Filters' },
  ];
  await user.edit({ table: { ...weather, timezone: undefined, where: { station: [] } } }, { templating: { list } });
  await user.choose('station', '$place');
  await user.expectSaved({ table: { names: { station: { city: 'Town hall', summit: 'The peak' } } } });
  await user.expectSeries({ 'Town hall': filled, 'The peak': filled }, 'station_name');

  for (const name of ['station_name', 'The peak']) {
    await page.getByRole('combobox', { name: 'Filters' }).click();
    await page.getByRole('option', { name }).click();
  }
  await user.expectSeries({ 'The peak': filled }, 'station_name');
});

test('a table has overdue series and silences', async ({ user }) => {
  await user.edit({ table: { ...weather, timezone: undefined, where: { station: ['city', 'closed'] } } });
  await user.pick('Latest');
  await user.pick('Overdue');
  await user.type('Overdue after', '6h');
  await user.expectSeries({ city: [0], closed: [1] }, 'station');
  await user.pick('Silences');
  await user.type('Longer than', '6h');
  await expect(user.panel().getByRole('row')).toHaveText([/time/, /closed/]);
});

test('a clustering key has a menu and can be a variable, though the bucket is left open', async ({ user }) => {
  await user.edit(
    { table: { keyspace: 'demo' } },
    { templating: { list: [{ type: 'query', name: 'gas', query: '' }] } }
  );
  await user.choose('Table', 'air');
  await user.expectOptions('metric', ['$gas', '*Every value', 'no2', 'ozone', 'pm10']);

  await user.press('Edit variable gas');
  await user.choose('List of', 'Keys of a table');
  await user.choose('Keyspace', 'demo');
  await user.choose('Table', 'air');
  await user.choose('Key column', 'metric');
  await user.expectOptions('gas', ['no2', 'ozone', 'pm10']);
});
