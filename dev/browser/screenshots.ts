// Takes the screenshots of plugin.json into src/img. Puts every dashboard, editor and dialog, in both themes and two
// widths, into test-results.
import { readFileSync } from 'node:fs';

import { expect, test, type User } from './user';

const logger = ['Plot title: Greenhouse', 'Datum;Zeit;Air (°C);Soil (°C);Note']
  .concat(
    Array.from(
      { length: 24 },
      (_, hour) => `14.03.2025;${hour}:00;${12 + Math.round(8 * Math.sin(hour / 7.6))},${hour % 7};11,${hour % 9};ok`
    )
  )
  .join('\r\n');

const weather = {
  keyspace: 'demo',
  name: 'weather',
  time: { time: 'native' },
  bucket: { month: 'yyyyMM' },
  every: '1mo',
  values: ['wind'],
  where: { station: ['city'] },
};

/** Opens a saved query with all its sections unfolded. */
const unfolded = (query: object) => async (user: User) => {
  await user.edit(query);
  const editor = user.page.getByRole('region', { name: 'Query A' });
  await expect(editor.getByRole('button', { name: 'CQL that ran' })).toBeVisible();
  await user.unfold(editor);
};

const scenes: Record<string, (user: User) => Promise<unknown>> = {
  async dashboard(user) {
    await user.open({ dashboard: 'zerorow-building' });
    await expect(user.panel('A year, indoors and out').locator('canvas')).toBeVisible();
  },
  fleet: (user) => user.open({ dashboard: 'zerorow-fleet' }),
  energy: (user) => user.open({ dashboard: 'zerorow-energy' }),
  devices: (user) => user.open({ dashboard: 'zerorow-devices' }),
  weather: (user) => user.open({ dashboard: 'zerorow-table' }),
  store: (user) => user.openDashboard(JSON.parse(readFileSync('src/dashboards/store.json', 'utf8')) as object),
  report: unfolded({
    zone: 'estate',
    datapointType: 'electricity',
    aggregate: 'increase',
    window: '1h',
    combine: 'sum',
    by: 'zone',
    format: 'table',
    adhocFilters: [{ key: 'datapoint', operator: '!=', value: 'x' }],
    while: [
      { datapoint: 'estate/tariff', op: 'between', value: [0, 9] },
      { op: '>', value: 0 },
      { hours: '06:00-22:00' },
    ],
    then: [
      { expr: 'value * price', inputs: { price: 'estate/tariff' } },
      { aggregate: 'sum', window: '1d' },
      { aggregate: 'mean', moving: '7d' },
      { cumulative: true },
      { top: 3 },
      { combine: 'sum' },
      { aggregate: 'mean', per: ['weekday'] },
    ],
  }),
  overdue: unfolded({ queryType: 'latest', table: weather, show: ['value', 'overdue'], format: 'table' }),
  silences: unfolded({ queryType: 'silences', zone: 'campus/a' }),
  rows: unfolded({ queryType: 'rows', table: weather, format: 'logs', body: 'station' }),
  stops: unfolded({ queryType: 'features', layer: 'fleet', format: 'stops', aggregate: 'sum', window: '1d' }),
  positions: unfolded({
    queryType: 'features',
    table: { ...weather, latitude: 'wind', longitude: 'humidity' },
    format: 'bins',
  }),
  list: (user) =>
    user.edit({ queryType: 'list', of: 'keys', table: { keyspace: 'demo', name: 'air' }, column: 'metric' }),
  async legacy(user) {
    user.expectsRefusals = true;
    await user.edit({
      keyspace: 'demo',
      table: 'weather',
      columnTime: 'time',
      columnValue: 'wind',
      columnId: 'station',
      valueId: 'city',
    });
  },
  async rule(user) {
    await user.open({ page: 'rule' });
    await user.page.getByRole('combobox', { name: 'Datapoints' }).click();
  },
  async query(user) {
    await user.open({ page: 'query', from: 'now-1y' });
    await user.choose('Datapoints', 'outdoor/temp', 'floor2/office/temp');
    await user.choose('Aggregate', 'mean');
    await user.choose('Window', '1d');
    await user.type('Legend', '{{datapoint}}');
    await user.press('Options');
    await expect(user.panel().getByText('outdoor/temp', { exact: true })).toBeVisible();
  },
  async latest(user) {
    await user.open({ page: 'query' });
    await user.pick('Latest');
    await user.choose('Type', 'temperature');
    await user.choose('Tag', 'floor');
    await user.choose('floor', '2');
    await user.press('CQL that ran');
  },
  async table(user) {
    await user.open({ page: 'query', from: 'now-90d' });
    await user.pick('Table');
    await user.choose('Keyspace', 'demo');
    await user.choose('Table', 'weather');
    await expect(user.page.getByRole('button', { name: 'CQL that ran' })).toBeVisible();
    await user.page
      .getByRole('button', { name: 'Mapping', exact: true, expanded: false })
      .or(user.page.getByLabel('Origin'))
      .click();
  },
  async doubts(user) {
    await user.open({ page: 'query' });
    await user.pick('Table');
    await user.choose('Keyspace', 'system_schema');
    await user.choose('Table', 'dropped_columns');
  },
  async cql(user) {
    await user.open({ dashboard: 'zerorow-table' });
    await user.press('Edit Humidity, in CQL');
    await expect(user.page.getByText('$__timeFilter')).toBeVisible();
  },
  async features(user) {
    await user.open({ dashboard: 'zerorow-fleet' });
    await user.press('Edit Speed');
  },
  async variable(user) {
    await user.open({ dashboard: 'zerorow-building' });
    await user.press('Edit variable room');
  },
  async annotation(user) {
    await user.open({ dashboard: 'zerorow-building' });
    await user.press('Silences');
  },
  async import(user) {
    await user.open({ page: 'query' });
    await user.drop('greenhouse.csv', logger);
    await user.type('Prefix', 'greenhouse/');
    await user.press('How it is read');
    await user.choose('Time zone', 'Europe/Vienna');
  },
  async datapoint(user) {
    await user.open({ page: 'query' });
    await user.press('Edit datapoint');
    await user.choose('Datapoint', 'floor2/power');
    for (const section of ['Write filter', 'States and counter', 'Storage and access']) {
      await user.press(section);
    }
    await user.type('Visibility', 'nobody');
    await user.press('Save');
    await expect(user.page.getByRole('alert')).toBeVisible();
  },
  async many(user) {
    await user.open({ page: 'query' });
    await user.press('Edit many');
    await user.choose('Type', 'temperature');
    await user.choose('Fields to change', 'Unit', 'Retention');
  },
  async zone(user) {
    await user.open({ page: 'query' });
    await user.press('Edit zone');
    await user.choose('Zone', 'campus/a');
  },
  async layer(user) {
    await user.open({ page: 'query' });
    await user.pick('Features');
    await user.press('Edit layer');
    await user.choose('Layer', 'fleet');
    await user.press('Storage');
  },
  async drop(user) {
    await user.open({ page: 'query' });
    await user.press('Import file');
  },
  async importFeatures(user) {
    await user.open({ page: 'query' });
    await user.pick('Features');
    await user.drop('vans.csv', 'van,time,lat,lon\na,2025-01-31 10:00,48.2,16.3\na,2025-01-31 11:00,48.25,16.4\n');
    await user.press('How it is read');
  },
  async progress(user) {
    await user.page.route('**/readings?*dryRun=false*', () => undefined);
    await user.open({ page: 'query' });
    await user.drop('greenhouse.csv', logger);
    await user.type('Prefix', `${user.own}/`); // the request goes through once the test ends
    await user.press('Import');
  },
  async rename(user) {
    await user.edit({ datapoints: 'outdoor/temp' });
    await expect(user.panel()).toContainText('outdoor/temp');
    await user.press('Edit datapoint');
    await user.press('Rename');
  },
  async deletion(user) {
    await user.edit({ datapoints: 'outdoor/temp' });
    await expect(user.panel()).toContainText('outdoor/temp');
    await user.press('Edit datapoint');
    await user.press('Delete readings in range');
  },
  async account(user) {
    user.expectsRefusals = true;
    await user.page.route('**/readings?*dryRun=false*', (route) => route.abort());
    await user.open({ page: 'query' });
    await user.drop('greenhouse.csv', logger);
    await user.press('Import');
    await expect(user.page.getByRole('alert')).toBeVisible();
  },
  async settings(user) {
    await user.open({ page: 'settings' });
    await user.toggle('TLS');
    for (const name of ['Store options', 'Visibility labels', 'Additional settings']) {
      await user.press(name);
    }
  },
};

const published: Record<string, number> = { dashboard: 796, query: 830, table: 1000, import: 820 };

for (const [name, arrange] of Object.entries(scenes)) {
  for (const theme of ['dark', 'light']) {
    test(`${name}, ${theme}`, async ({ user, page }) => {
      user.theme = theme;
      await arrange(user);
      await page.locator('section').first().waitFor();
      await expect(page.getByLabel('Panel loading bar')).toHaveCount(0, { timeout: 90_000 });
      await page.mouse.move(0, 0);
      for (const width of [1280, 700]) {
        await page.setViewportSize({ width, height: 1000 });
        await page.waitForTimeout(2000); // graphs and menus settle after a resize, and give no sign
        await page.screenshot({ path: `test-results/screenshots/${name}-${theme}-${width}.png`, fullPage: true });
        const height = published[name];
        if (height && theme === 'dark' && width === 1280) {
          await page.screenshot({ path: `src/img/${name}.png`, clip: { x: 0, y: 0, width, height } });
        }
        expect
          .soft(await page.evaluate(() => document.documentElement.scrollWidth), 'nothing sticks out')
          .toBeLessThanOrEqual(width);
      }
    });
  }
}
