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
  await user.expectOptions('station', ['airport', 'city', 'summit']);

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

test('CQL completes keyspaces, tables, columns and macros @both', async ({ user, page }) => {
  await user.open({ page: 'query' });
  await user.pick('CQL');
  await page.locator('.monaco-editor .view-lines').click();
  const complete = async (typed: string, suggestion: string) => {
    await page.keyboard.type(typed);
    await page.keyboard.press('Control+Space');
    await page.locator('.suggest-widget').getByText(suggestion, { exact: true }).click();
  };
  await complete('SELECT time, wind FROM dem', 'demo');
  await complete('.wea', 'weather');
  await complete(' WHERE stat', 'station');
  await complete(" = 'city' AND $__timeF", '$__timeFilter');
  await page.keyboard.insertText('time');
  await page.keyboard.press('End');
  await page.keyboard.insertText(' AND month IN ($__buckets(1mo, yyyyMM))');
  expect(user.runs, 'nothing runs while typing').toEqual([]);

  await page.keyboard.press('ControlOrMeta+Enter');
  await expect
    .poll(() => user.runs.at(-1)?.query.cql)
    .toBe(
      "SELECT time, wind FROM demo.weather WHERE station = 'city' AND $__timeFilter(time) AND month IN ($__buckets(1mo, yyyyMM))"
    );
  await user.pick('Time series');
  await user.expectSeries({ wind: filled }, 'field');
});

test('a statement that is refused says why in the editor', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.open({ page: 'query' });
  await user.pick('CQL');
  await user.writeCql('SELECT colour FROM demo.weather');
  await expect(page.getByRole('alert', { name: 'The query failed' })).toContainText('colour');
});

test("the other plugin's saved query and variable run, and can be edited", async ({ user }) => {
  const target =
    'SELECT station, wind, time FROM demo.weather WHERE station IN (${station:singlequote}) AND time > $__timeFrom ALLOW FILTERING';
  await user.openDashboard({
    time: { from: 'now-2d', to: 'now' },
    templating: {
      list: [{ type: 'query', name: 'station', query: 'SELECT station FROM demo.weather PER PARTITION LIMIT 1' }],
    },
    panels: [
      {
        type: 'timeseries',
        title: 'Wind',
        gridPos: { x: 0, y: 0, w: 24, h: 8 },
        targets: [{ refId: 'A', queryType: 'query', rawQuery: true, target }],
      },
    ],
  });
  await user.choose('station', 'summit');
  await user.expectSeries({ summit: filled }, 'station');
  await user.press('Edit Wind');
  await user.writeCql(target.replace('wind', 'humidity'));
  await user.expectSeries({ humidity: filled }, 'field');
});
