// Takes the screenshots of plugin.json into src/img, and one of every editor, in both themes and two widths, into test-results.
import { expect, test, type User } from './user';

const logger = ['Plot title: Greenhouse', 'Datum;Zeit;Air (°C);Soil (°C);Note']
  .concat(
    Array.from(
      { length: 24 },
      (_, hour) => `14.03.2025;${hour}:00;${12 + Math.round(8 * Math.sin(hour / 7.6))},${hour % 7};11,${hour % 9};ok`
    )
  )
  .join('\r\n');

const scenes: Record<string, (user: User, theme: string) => Promise<unknown>> = {
  async dashboard(user, theme) {
    await user.open({ dashboard: 'zerorow-building', theme });
    await expect(user.panel('A year, indoors and out').locator('canvas')).toBeVisible();
  },
  fleet: (user, theme) => user.open({ dashboard: 'zerorow-fleet', theme }),
  async query(user, theme) {
    await user.open({ page: 'query', from: 'now-1y', theme });
    await user.choose('Datapoints', 'outdoor/temp', 'floor2/office/temp');
    await user.choose('Aggregate', 'mean');
    await user.choose('Window', '1d');
    await user.type('Legend', '{{datapoint}}');
    await user.press('Options');
    await expect(user.panel().getByText('outdoor/temp', { exact: true })).toBeVisible();
  },
  async latest(user, theme) {
    await user.open({ page: 'query', theme });
    await user.pick('Latest');
    await user.choose('Type', 'temperature');
    await user.choose('Tag', 'floor');
    await user.choose('floor', '2');
    await user.press('CQL that ran');
  },
  async table(user, theme) {
    await user.open({ page: 'query', from: 'now-90d', theme });
    await user.pick('Table');
    await user.choose('Keyspace', 'demo');
    await user.choose('Table', 'weather');
    await expect(user.page.getByRole('button', { name: 'CQL that ran' })).toBeVisible();
    await user.page
      .getByRole('button', { name: 'Mapping', exact: true, expanded: false })
      .or(user.page.getByLabel('Origin'))
      .click();
  },
  async doubts(user, theme) {
    await user.open({ page: 'query', theme });
    await user.pick('Table');
    await user.choose('Keyspace', 'system_schema');
    await user.choose('Table', 'dropped_columns');
  },
  async cql(user, theme) {
    await user.open({ dashboard: 'zerorow-table', theme });
    await user.press('Edit Humidity, in CQL');
    await expect(user.page.getByText('$__timeFilter')).toBeVisible();
  },
  async features(user, theme) {
    await user.open({ dashboard: 'zerorow-fleet', theme });
    await user.press('Edit Speed');
  },
  async variable(user, theme) {
    await user.open({ dashboard: 'zerorow-building', theme });
    await user.press('Edit variable room');
  },
  async annotation(user, theme) {
    await user.open({ dashboard: 'zerorow-building', theme });
    await user.press('Silences');
  },
  async import(user, theme) {
    await user.open({ page: 'query', theme });
    await user.drop('greenhouse.csv', logger);
    await user.type('Prefix', 'greenhouse/');
    await user.press('How it is read');
    await user.choose('Time zone', 'Europe/Vienna');
  },
  async datapoint(user, theme) {
    await user.open({ page: 'query', theme });
    await user.press('Edit datapoint');
    await user.choose('Datapoint', 'floor2/power');
    for (const section of ['Write filter', 'States and counter', 'Storage and access']) {
      await user.press(section);
    }
    await user.type('Visibility', 'nobody');
    await user.press('Save');
    await expect(user.page.getByRole('alert')).toBeVisible();
  },
  async many(user, theme) {
    await user.open({ page: 'query', theme });
    await user.press('Edit many');
    await user.choose('Type', 'temperature');
    await user.choose('Fields to change', 'Unit', 'Retention');
  },
  async zone(user, theme) {
    await user.open({ page: 'query', theme });
    await user.press('Edit zone');
    await user.choose('Zone', 'campus/a');
  },
  async layer(user, theme) {
    await user.open({ page: 'query', theme });
    await user.pick('Features');
    await user.press('Edit layer');
    await user.choose('Layer', 'fleet');
    await user.press('Storage');
  },
  async account(user, theme) {
    user.expectsRefusals = true;
    await user.page.route('**/readings?*dryRun=false*', (route) => route.abort());
    await user.open({ page: 'query', theme });
    await user.drop('greenhouse.csv', logger);
    await user.press('Import');
    await expect(user.page.getByRole('alert')).toBeVisible();
  },
  async settings(user, theme) {
    await user.open({ page: 'settings', theme });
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
      await arrange(user, theme);
      await page.locator('section').first().waitFor();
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
