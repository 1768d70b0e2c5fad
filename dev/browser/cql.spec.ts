import { expect, test } from './user';

const filled = expect.arrayContaining([expect.any(Number)]);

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

test('completion quotes a reserved word, leaves Enter a line break, and offers variables in braces', async ({
  user,
  page,
}) => {
  await page.route('**/resources/columns?*', (route) =>
    route.fulfill({ json: [{ name: 'order', type: 'int', kind: 'regular' }] })
  );
  await user.edit({ queryType: 'cql' }, { templating: { list: [{ type: 'custom', name: 'site', query: 'a' }] } });
  const suggestion = (text: string) => page.locator('.suggest-widget').getByText(text, { exact: true });
  await page.locator('.monaco-editor .view-lines').click();
  await page.keyboard.type('SELECT * FROM demo.weather');
  await expect(suggestion('weather')).toBeVisible();
  await page.keyboard.press('Enter');
  await page.keyboard.type('WHERE ord');
  await expect(suggestion('"order"')).toBeVisible();
  await page.keyboard.press('Tab');
  await page.keyboard.type(' = ${');
  await suggestion('${site}').click();
  user.expectsRefusals = true;
  await page.keyboard.press('ControlOrMeta+Enter');
  await user.expectSaved({ cql: 'SELECT * FROM demo.weather\nWHERE "order" = ${site}' });
});

test("the other plugin's query with only a target is sent, and CQL starts from its statement", async ({
  user,
  page,
}) => {
  const target =
    "SELECT station, wind, time FROM demo.weather WHERE station = 'city' AND time > $__timeFrom ALLOW FILTERING";
  await user.edit({ target });
  await user.expectSeries({ city: filled }, 'station');
  await user.pick('CQL');
  await expect(page.locator('.monaco-editor')).toContainText('demo.weather');
  await expect.poll(() => user.runs.at(-1)?.query.cql).toBe(target);
  await user.expectSeries({ city: filled }, 'station');
  await user.pick('Other plugin');
  await expect.poll(() => user.saved()).toEqual({ target });
});
