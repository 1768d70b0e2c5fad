import { expect, test } from './user';

function collection(properties: object[]): string {
  const features = properties.map((own, i) => ({
    type: 'Feature',
    id: i,
    geometry: { type: 'Point', coordinates: [16 + i / 100, 48] },
    properties: own,
  }));
  return JSON.stringify({ type: 'FeatureCollection', name: 'features', features, bbox: [16, 48, 30, 48] });
}

test('features are imported, filtered, counted and deleted @both', async ({ user, page }) => {
  await user.open({ page: 'query' });
  await user.drop(
    `${user.own}.geojson`,
    collection([
      { kind: 'oak', height: 30 },
      { kind: 'oak', height: 10 },
      { kind: 'elm', height: 20 },
    ])
  );
  await user.press('Import');
  await expect(page.getByText('Stored 3 features')).toBeVisible();
  await user.press('Show in this query');
  await expect(page.getByRole('img', { name: '3 positions' })).toBeVisible();

  await user.type('Filter', 'height > 15');
  await expect(page.getByRole('img', { name: '2 positions' })).toBeVisible();
  await user.choose('Map view', '16.015,47,17,49');
  await expect(page.getByRole('img', { name: '1 positions' })).toBeVisible();
  await user.choose('Map view', '15,47,17,49');

  await user.choose('Format', 'Number');
  await user.choose('Aggregate', 'mean');
  await user.expectOptions('Of property', ['height', 'kind']);
  await user.choose('Of property', 'height');
  await expect(user.panel()).toContainText('25');

  await user.press('Edit layer');
  await user.press('Delete layer');
  await page.getByRole('dialog').getByRole('textbox').fill('delete');
  await user.press('Delete');
  await expect(page.getByText('Choose a layer.')).toBeVisible();
  expect(await user.send('GET', 'layers')).not.toContain(user.own);
});

test('a large collection goes in parts, and a fault in it is counted through the file', async ({ user, page }) => {
  user.expectsRefusals = true;
  const text = collection(Array.from({ length: 1000 }, () => ({ note: '}]"\\'.repeat(1500), features: [{}] })));
  await user.open({ page: 'query' });
  await user.drop(`${user.own}.geojson`, text.replace('[25,48]', '[25,148]'));
  await user.press('Import');
  await expect(page.getByRole('alert')).toContainText('feature 901');

  await user.open({ page: 'query' });
  await user.drop(`${user.own}.geojson`, text);
  await user.press('Import');
  await expect(page.getByText('Stored 1,000 features')).toBeVisible();
  await user.press('Show in this query');
  await expect(page.getByRole('img', { name: '1000 positions' })).toBeVisible();
});

test("a variable's values cannot change a filter's meaning", async ({ user, page }) => {
  const kinds = ['a,b', "it's", 'a', "x') OR (true"];
  await user.send(
    'POST',
    `features?layer=${user.own}`,
    JSON.parse(collection(kinds.slice(0, 3).map((kind) => ({ kind })))) as object
  );
  const chosen = ['a,b', "it's"];
  await user.openDashboard({
    time: { from: 'now-1h', to: 'now' },
    templating: {
      list: [
        {
          type: 'custom',
          name: 'kind',
          query: '',
          options: kinds.map((value) => ({ value })),
          multi: true,
          current: { value: [...chosen, kinds[3]] },
        },
      ],
    },
    panels: ['kind IN ($kind)', "kind IN ('$kind')"].map((filter, i) => ({
      type: 'geomap',
      title: filter,
      gridPos: { x: 12 * i, y: 0, w: 12, h: 8 },
      targets: [{ refId: 'A', queryType: 'features', layer: user.own, filter }],
    })),
  });
  await expect(page.getByRole('img', { name: '2 positions' })).toHaveCount(2);
});
