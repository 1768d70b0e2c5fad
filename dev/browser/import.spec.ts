import type { Page } from '@playwright/test';

import { expect, test, type User } from './user';

const second = 1000;

async function stored(user: User, datapoint: string): Promise<Array<[number, number]>> {
  const rows = (await user.send('GET', `readings?datapoint=${encodeURIComponent(datapoint)}`))
    .trim()
    .split(/\r?\n/)
    .slice(1);
  return rows.map((row) => row.split(',')).map(([, time = '', value]) => [Date.parse(time), Number(value)]);
}

async function expectCounting(user: User, start: number, step: number, count: number) {
  const readings = await stored(user, user.own);
  expect(readings.length).toBe(count);
  expect(readings.find(([time, value], i) => time !== start + i * step || value !== i)).toBeUndefined();
}

/** Acts as a proxy in front of Grafana. */
function refuseBodiesOver(page: Page, bytes: number) {
  return page.route('**/resources/readings?*', (route) =>
    (route.request().postDataBuffer()?.length ?? 0) > bytes
      ? route.fulfill({ status: 413, contentType: 'text/html', body: '<h1>Request Entity Too Large</h1>' })
      : route.fallback()
  );
}

/** Rows of about 1,000 bytes, so that few readings make a file past the body limit. */
const padding = 'x'.repeat(1000);
const rows = (row: (i: number) => string) => Array.from({ length: 9000 }, (_, i) => row(i));
const newYear = Date.UTC(2025, 0, 1);
const isoTime = (i: number) => new Date(newYear + i * second).toISOString();

test("a spreadsheet's file is corrected, imported and graphed @both", async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.open({ page: 'query' });
  await user.drop(
    'keller.csv',
    Buffer.from('Datum;Zeit;Wärme\r\n01.02.2025;10:00;1,5\r\n01.02.2025;11:00;2,25\r\n01.02.2025;12:00;\r\n', 'latin1')
  );
  await expect(page.getByRole('alert')).toContainText('name the right one with “Character set”');
  await user.choose('Character set', 'windows-1252');
  await user.choose('Date order', 'Day first');
  await user.choose('Time zone', 'Europe/Berlin');
  await user.type('Prefix', `${user.own}/`);
  const name = `${user.own}/Wärme`;
  await expect(page.getByRole('row', { name })).toContainText('2025-02-01 18:00:00');
  expect(await user.send('GET', `datapoints?q=${user.own}`), 'a preview stores nothing').toMatch(/^\[\]/);

  await user.press('Import');
  await expect(page.getByRole('status', { name: 'Stored 2 readings' })).toContainText('1 empty');
  await user.press('Show in this query');
  await user.expectSeries({ [name]: [1.5, 2.25] });
  expect(user.runs.at(-1)?.frames[0]?.data.values[0]).toEqual([Date.UTC(2025, 1, 1, 9), Date.UTC(2025, 1, 1, 10)]);
});

test('a large UTF-16 file is cut neither in a quoted cell nor in the hour that the clock repeats', async ({
  user,
  page,
}) => {
  // A row every five seconds. The first 2 MiB end in the second pass through Berlin's 02:00.
  const start = Date.UTC(2024, 9, 26, 22, 40);
  const wallClock = new Intl.DateTimeFormat('sv', {
    timeZone: 'Europe/Berlin',
    dateStyle: 'short',
    timeStyle: 'medium',
  });
  const lines = rows((i) => `${wallClock.format(start + i * 5 * second)}\t${i}\t"${padding}\nsecond ""line"""`);
  await user.open({ page: 'query' });
  await user.drop(
    'logger.txt',
    Buffer.from(`\uFEFFLogger 7\r\n\r\ntime\t${user.own}\tnote\r\n${lines.join('\r\n')}`, 'utf16le')
  );
  await expect(page.getByText('The first part of the file')).toBeVisible();
  await user.press('How it is read');
  await user.choose('Time zone', 'Europe/Berlin');
  await user.press('Import');
  await expect(page.getByRole('progressbar', { name: 'Import' })).toBeVisible();
  await expect(page.getByText('Stored 9,000 readings')).toBeVisible();
  await expectCounting(user, start, 5 * second, 9000);
});

const largeFiles: Record<string, (name: string) => string> = {
  'list.json': (name) =>
    `[${rows((i) => `{"datapoint": "${name}", "time": "${isoTime(i)}", "value": ${i}}${' '.repeat(1000)}`).join(',\n')}]\n`,
  'lines.ndjson': (name) =>
    rows((i) => `{"datapoint": "${name}", "time": "${isoTime(i)}", "value": ${i}}${' '.repeat(1000)}\n`).join(''),
  'agent.lp': () => rows((i) => `# ${padding}\nm v=${i} ${newYear + i * second}000000\n`).join(''),
};

for (const [file, content] of Object.entries(largeFiles)) {
  test(`a large ${file} goes in parts`, async ({ user, page }) => {
    await user.open({ page: 'query' });
    await user.drop(file, content(user.own));
    await user.type('Datapoint', user.own);
    await user.press('Import');
    await expect(page.getByText('Stored 9,000 readings')).toBeVisible();
    await expectCounting(user, newYear, second, 9000);
  });
}

test('a bad line late in a large file is named, and nothing is stored', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.open({ page: 'query' });
  await user.drop(
    'late.csv',
    [`time,${user.own},note`, ...rows((i) => `${isoTime(i)},${i === 8000 ? 'broken' : i},${padding}`)].join('\n')
  );
  await user.press('Import');
  await expect(page.getByRole('alert')).toContainText('line 8002, column 2');
  expect(await user.send('GET', `datapoints?q=${user.own}`)).toMatch(/^\[\]/);
});

test('a file in parts is refused where one logger follows another, as a small one is', async ({ user, page }) => {
  user.expectsRefusals = true;
  await refuseBodiesOver(page, 100_000);
  // The second logger starts just where the file is cut in half.
  const log = (name: string) => Array.from({ length: 2500 }, (_, i) => `${isoTime(i)},${name},${1000 + i}\n`).join('');
  await user.open({ page: 'query' });
  await user.drop('loggers.csv', `time,logger,temp\n${log('L1')}${log('L2')}`);
  await user.type('Prefix', `${user.own}/`);
  await user.press('Import');
  await expect(page.getByRole('alert', { name: 'Nothing was stored' })).toContainText('set “Series columns” = logger');
  expect(await user.send('GET', `datapoints?q=${user.own}`)).toMatch(/^\[\]/);

  await user.choose('Series columns', 'logger');
  await user.press('Import');
  await expect(page.getByText('Stored 5,000 readings')).toBeVisible();
  expect(await stored(user, `${user.own}/L1`)).toHaveLength(2500);
});

test('later parts settle the date order, and fill a column that the first leaves empty', async ({ user, page }) => {
  user.expectsRefusals = true;
  await refuseBodiesOver(page, 30_000);
  const lines = Array.from({ length: 28 * 24 }, (_, i) => {
    const time = `${1 + Math.floor(i / 24)}/02/2025 ${i % 24}:00`;
    return `${i + 1},${time},${i % 7},${i === 600 ? 5 : ''},${'x'.repeat(100)}`;
  });
  await user.open({ page: 'query' });
  await user.drop('late.csv', [',time,early,late,note', ...lines].join('\n'));
  await user.type('Prefix', `${user.own}/`);
  await expect(page.getByText('Empty so far')).toContainText('late');
  await user.press('Import');
  await expect(page.getByText('Stored 673 readings')).toBeVisible();
  expect(await stored(user, `${user.own}/late`)).toEqual([[Date.UTC(2025, 1, 26), 5]]);
});

test('all of 150 columns are previewed, and shown in the query', async ({ user, page }) => {
  const names = Array.from({ length: 150 }, (_, i) => `${user.own}/${1000 + i}`);
  await user.open({ page: 'query' });
  await user.drop('wide.csv', `time,${names.join()}\n${isoTime(0)},${names.map((_, i) => i).join()}\n`);
  await expect(page.getByRole('row')).toHaveCount(151);
  await user.press('Import');
  await user.press('Show in this query');
  await user.expectSeries(Object.fromEntries(names.map((name, i) => [name, [i]])));
});

test('a time format and JSON paths read what is not found by itself', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.open({ page: 'query' });
  await user.drop('odd.csv', `time,${user.own}\n20250101:0010,1\n20250101:0110,2\n`);
  await expect(page.getByRole('alert')).toContainText('“Time format”');
  await user.type('Time format', 'yyyyMMdd:HHmm');
  await expect(page.getByRole('row', { name: user.own })).toContainText('2025-01-01 09:10:00');

  await user.open({ page: 'query' });
  await user.drop(
    'uplinks.json',
    JSON.stringify({ up: [{ at: isoTime(0), ids: { device: user.own }, payload: { rh: 40 } }] })
  );
  await expect(page.getByRole('alert')).toBeVisible();
  await user.type('Records path', 'up');
  await user.type('Time paths', 'at');
  await user.type('Series paths', 'ids.device');
  await user.type('Value paths', 'payload.*');
  await user.press('Import');
  await expect(page.getByText('Stored 1 reading')).toBeVisible();
  expect(await stored(user, `${user.own}.rh`)).toEqual([[newYear, 40]]);
});

test('positions get their proposed time, a typed layer and zone, and the range @both', async ({ user, page }) => {
  await user.open({ page: 'query' });
  await user.drop('vans.csv', 'van,date,time,lat,lon\na,2025-01-31,10:00,48.2,16.3\na,2025-01-31,11:00,48.25,16.4\n');
  await user.pick('Map features');
  await expect(page.getByRole('row', { name: '48.25' })).toContainText('2025-01-31 20:00:00');
  await user.press('How it is read');
  await page.getByRole('combobox', { name: 'Layer' }).fill(user.own);
  await page.getByRole('combobox', { name: 'Time zone' }).fill('Europe/Vienna');
  await user.press('Import');
  await user.press('Show in this query');
  await expect(page.getByRole('img', { name: '2 positions' })).toBeVisible();
  expect(await user.send('GET', `features?layer=${user.own}`)).toContain('2025-01-31T09:00:00');
  await user.send('DELETE', `layers?name=${user.own}`);
});

test.describe('an import that is interrupted', () => {
  const writes = '**/readings?*dryRun=false*';

  test.beforeEach(async ({ user, page }) => {
    user.expectsRefusals = true;
    await refuseBodiesOver(page, 30_000);
    await user.open({ page: 'query' });
    await user.drop(
      'cut.csv',
      [`time,${user.own}`, ...Array.from({ length: 3000 }, (_, i) => `${isoTime(i)},${i}`)].join('\n')
    );
    await expect(page.getByText('The first part of the file')).toBeVisible();
  });

  test('says by lines what was stored, perhaps stored and not stored, and can be finished', async ({ user, page }) => {
    let [sent, certain] = [0, 0];
    await page.route(writes, async (route) => {
      if (++sent !== 2) {
        return route.fallback();
      }
      certain = (await stored(user, user.own)).length;
      await route.fetch(); // it is stored, and the answer is lost
      await route.abort();
    });
    await user.press('Import');
    const account = page.getByRole('alert');
    await expect(account).toBeVisible();
    const arrived = (await stored(user, user.own)).length;
    const spell = (line: number) => line.toLocaleString('en');
    await expect(account).toContainText(`Lines 1 to ${spell(certain + 1)}: stored (${spell(certain)} readings).`);
    await expect(account).toContainText(`Lines ${spell(certain + 2)} to ${spell(arrived + 1)}: perhaps stored`);
    await expect(account).toContainText(`Lines ${spell(arrived + 2)} to 3,001: not stored.`);

    await user.press('Import the rest');
    await expect(page.getByText('Stored 3,000 readings')).toBeVisible();
    await expectCounting(user, newYear, second, 3000);
  });

  test('outlasts a double click, Escape and a click beside it, and stops while a request hangs @both', async ({
    user,
    page,
  }) => {
    await page.route(writes, () => undefined);
    const hanging = page.waitForRequest(writes);
    await page.getByRole('button', { name: 'Import', exact: true }).dblclick();
    await hanging;
    await page.keyboard.press('Escape');
    await page.mouse.click(5, 500);
    await expect(page.getByRole('progressbar')).toBeVisible();

    await user.press('Stop');
    await expect(page.getByRole('alert')).toContainText(
      /stopped.*Lines 1 to \d+: perhaps stored.*to 3,001: not stored/
    );
    await page.keyboard.press('Escape');
    await expect(page.getByRole('alert')).toBeVisible();
  });
});
