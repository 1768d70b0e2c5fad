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

test('stops, visits and distances are built in the editor', async ({ user }) => {
  const [vans, depots] = [`${user.own}v`, `${user.own}d`];
  // A van stands in the depot for ten minutes, then drives north at 0.01° a minute, which is 1,112 m.
  const fixes = [0, 5, 10, 11, 12].map((minute) => ({
    type: 'Feature',
    geometry: { type: 'Point', coordinates: [16, 48 + Math.max(0, minute - 10) / 100] },
    properties: { van: 'one', time: Date.parse('2025-01-06T08:00:00Z') + minute * 60_000 },
  }));
  await user.send('POST', `features?layer=${vans}&time=time`, { type: 'FeatureCollection', features: fixes });
  const ring = [
    [15.9, 47.9],
    [16.1, 47.9],
    [16.1, 48.015],
    [15.9, 48.015],
    [15.9, 47.9],
  ];
  await user.send('POST', `features?layer=${depots}`, {
    type: 'Feature',
    geometry: { type: 'Polygon', coordinates: [ring] },
    properties: { name: 'North' },
  });
  const time = { from: '2025-01-06T00:00:00Z', to: '2025-01-07T00:00:00Z' };
  await user.edit({ queryType: 'features', layer: vans }, { time, timezone: 'utc' }, 'table');
  await user.choose('Track', 'van');
  await user.choose('Format', 'Stops');
  await expect.poll(() => user.column('seconds')).toEqual([600]);
  await user.type('Radius', '1500');
  await expect.poll(() => user.column('seconds')).toEqual([660]);

  await user.choose('Format', 'Visits');
  await user.choose('Within', depots);
  await expect.poll(() => [user.column('within.name'), user.column('seconds')]).toEqual([['North'], [660]]);

  await user.choose('Aggregate', 'sum');
  await user.expectOptions('Of property', [/^seconds/, 'within.name', 'within.id']);
  await user.expectOptions('By', ['van', 'within.name', 'within.id']);

  await user.choose('Format', 'Time series');
  await user.press('Clear Within');
  await user.choose('Of property', 'step.metres');
  await user.choose('By', 'van');
  await user.choose('Window', '1d');
  await user.press('Then');
  await user.choose('Add step', 'Calculate');
  await user.type('Expression', 'value / 1000');
  await user.expectSeries({ one: [expect.closeTo(2.224, 2)] }, 'van');
});

const steps = [/^step.metres/, /^step.seconds/, /^step.kmh/];

test('steps are offered once the layer has a track', async ({ user }) => {
  await user.send('PUT', 'layers', { name: user.own });
  await user.edit({ queryType: 'features', layer: user.own, format: 'number', aggregate: 'count' });
  await user.expectOptions('Of property', []);
  await user.send('PUT', 'layers', { name: user.own, track: 'van' });
  await user.expectOptions('Of property', steps);
});

test('features come from a table, whose only label is their track', async ({ user, page }) => {
  await user.edit({ queryType: 'features' }, {}, 'geomap');
  await user.pick('Table');
  await user.choose('Keyspace', 'demo');
  await user.choose('Table', 'weather');
  await expect(page.getByText('Choose the time, latitude and longitude columns.')).toBeVisible();
  await user.choose('Latitude', 'wind');
  await user.choose('Longitude', 'humidity');
  await user.choose('station', '*');
  await user.choose('Format', 'Last positions');
  await expect(page.getByRole('img', { name: '3 positions' })).toBeVisible();

  await user.choose('Format', 'Number');
  await user.choose('Aggregate', 'count');
  const columns = [/^station/, /^month/, /^time/, /^humidity/, /^temperature/, /^wind/];
  await user.expectOptions('Of property', [...columns, ...steps]);
  await user.unfold(page.getByRole('region', { name: 'Query A' }));
  await user.choose('Ignore', 'station');
  await user.expectOptions('Of property', columns);
});
