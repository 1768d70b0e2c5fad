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
  await expect(page.getByRole('alert')).toContainText('charset');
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

test('a failure halfway says what was stored, and a second try finishes', async ({ user, page }) => {
  user.expectsRefusals = true;
  let writes = 0;
  await page.route('**/readings?*dryRun=false*', (route) => (++writes === 2 ? route.abort() : route.continue()));
  await user.open({ page: 'query' });
  await user.drop('cut.csv', [`time,${user.own},note`, ...rows((i) => `${isoTime(i)},${i},${padding}`)].join('\n'));
  await user.press('Import');
  await expect(page.getByRole('alert')).toBeVisible();
  const { length } = await stored(user, user.own);
  await expect(page.getByRole('alert')).toContainText(
    `${length.toLocaleString('en')} readings were stored, from before line ${(length + 2).toLocaleString('en')}.`
  );

  await user.press('Import');
  await expect(page.getByText('Stored 9,000 readings')).toBeVisible();
  await expectCounting(user, newYear, second, 9000);
});
