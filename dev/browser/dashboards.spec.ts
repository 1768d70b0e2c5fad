import { readdirSync, readFileSync } from 'node:fs';

import type { Page } from '@playwright/test';

import { expect, test } from './user';

interface Dashboard {
  uid: string;
  title: string;
  panels: Array<{ title: string; targets?: object[] }>;
}

const read = (path: string) => JSON.parse(readFileSync(path, 'utf8')) as Dashboard;

/** Texts that are wider than their cell, or lie past their panel's edge. */
function cutOffTexts(page: Page) {
  return page.locator('[role=cell], [role=cell] *, output *').evaluateAll((all) => {
    const right = (one: Element | null) => one?.getBoundingClientRect().right ?? 0;
    const cut = (one: Element) => one.scrollWidth > one.clientWidth + 1 || right(one) > right(one.closest('.panel'));
    return all.filter((one) => one.clientWidth > 0 && cut(one)).map((one) => one.textContent);
  });
}

test.use({ viewport: { width: 1280, height: 1000 } });

for (const file of readdirSync('provisioning/dashboards').filter((name) => name.endsWith('.json'))) {
  const { uid, title: name, panels } = read(`provisioning/dashboards/${file}`);
  const titles = panels.filter(({ targets }) => targets).map(({ title }) => title);

  test(`each panel of "${name}" draws with no text cut off, and its editor opens @both`, async ({ user, page }) => {
    await user.open({ dashboard: uid });
    for (const title of titles) {
      await expect(
        user.panel(title).locator('canvas, svg[role=img], [role=table], output').first(),
        title
      ).toBeVisible();
    }
    await expect.poll(() => cutOffTexts(page)).toEqual([]);
    for (const title of titles) {
      await user.press(`Edit ${title}`);
      await expect(
        page.getByRole('region', { name: 'Query A' }).getByRole('button', { name: 'CQL that ran' }),
        title
      ).toBeVisible();
      await user.press('Back to dashboard');
    }
  });
}

test('the Building dashboard shows the silences of the chosen room alone', async ({ user, page }) => {
  await user.open({ dashboard: 'zerorow-building' });
  const silences = user.panel('Silent sensors');
  await expect(silences).toContainText('cellar');

  await page.getByRole('combobox', { name: 'Room' }).click();
  await page.getByRole('option', { name: 'lobby' }).click();
  await expect(silences).not.toContainText('cellar');
  await expect(page.getByLabel('Annotation')).toHaveCount(0);
});

test('the bundled dashboard browses datapoints that have neither zone nor watchdog', async ({ user, page }) => {
  const hour = 3_600_000;
  await user.send('POST', 'readings', [
    { datapoint: `${user.own}/alive`, time: Date.now() - 50 * hour, value: 41 },
    { datapoint: `${user.own}/alive`, time: Date.now() - hour, value: 42 },
    { datapoint: `${user.own}/dead`, time: Date.now() - 72 * hour, value: 7 },
  ]);
  const text = readFileSync('dist/dashboards/store.json', 'utf8');
  await user.openDashboard(JSON.parse(text.replaceAll('"*"', `"${user.own}/*"`)) as object);
  await expect(user.panel('Readings')).toContainText(`${user.own}/alive`);
  await expect(user.panel('Latest values').getByRole('row', { name: '/alive' })).toContainText('42');
  await expect(user.panel('Silent now').getByRole('row')).toHaveText([/age/, /\/dead/]);
  await expect(user.panel('Gaps')).toContainText(`${user.own}/alive`);
  await expect(page.getByText('No data')).toHaveCount(0);
});
