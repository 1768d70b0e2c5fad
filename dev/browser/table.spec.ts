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
