import { expect, test, type User } from './user';

const hour = 3_600_000;
const start = Date.parse('2025-01-06T00:00:00Z'); // a Monday
const dashboard = { time: { from: '2025-01-06T00:00:00Z', to: '2025-01-08T00:00:00Z' }, timezone: 'utc' };

/** Stores hourly readings from a day before the range to its end. The hours count from the range's start. */
async function store(user: User, name: string, valueAt: (hours: number) => number, fields: object = {}) {
  const datapoint = `${user.own}/${name}`;
  await user.send('PUT', 'datapoints', { name: datapoint, ...fields });
  const readings = Array.from({ length: 73 }, (_, i) => ({
    datapoint,
    time: start + (i - 24) * hour,
    value: valueAt(i - 24),
  }));
  await user.send('POST', 'readings', readings);
  return datapoint;
}

const step = (user: User, number: number) => user.page.getByRole('group', { name: `step ${number}` });

test('steps are added, reordered and removed, and each shows its own error @both', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.send('PUT', 'zones', [
    { name: `${user.own}/small`, attributes: { area: 2 } },
    { name: `${user.own}/large`, attributes: { area: 24 } },
  ]);
  await store(user, 'a', (hours) => 1000 + hours, { zone: `${user.own}/small` });
  await store(user, 'b', (hours) => 1000 + 3 * hours, { zone: `${user.own}/large` });
  const [small, large] = [`${user.own}/small`, `${user.own}/large`];
  await user.edit({ zone: user.own }, dashboard);
  await user.choose('Aggregate', 'increase');
  await user.choose('Window', '1d');
  await user.choose('Combine', 'sum');
  await user.choose('By', 'zone');
  await user.expectSeries({ [small]: [24, 24], [large]: [72, 72] }, 'zone');

  await expect(page.getByLabel('Add step'), 'folded away until used').toBeHidden();
  await user.press('Then');
  await user.choose('Add step', 'Top');
  await user.type('How many', '1');
  await user.choose('Add step', 'Calculate');
  await user.type('Expression', 'valeu / zone.area');
  await expect(step(user, 2).getByRole('alert')).toContainText('valeu');
  await expect(step(user, 1).getByRole('alert')).toBeHidden();
  await user.type('Expression', 'value / zone.area');
  await user.expectSeries({ [large]: [3, 3] }, 'zone');

  await user.press('Move step 2 up');
  await user.expectSeries({ [small]: [12, 12] }, 'zone');
  await user.choose('Add step', 'Running total');
  await user.press('Remove step 2');
  await user.expectSeries({ [small]: [12, 24], [large]: [3, 6] }, 'zone');
});

test('a cost, its peak and a profile are built from steps', async ({ user }) => {
  const meter = await store(user, 'meter', (hours) => 1000 + 2 * hours);
  const tariff = await store(user, 'tariff', (hours) => (hours === 30 ? 5 : 1));
  await user.edit({ datapoints: meter, aggregate: 'increase', window: '1h' }, dashboard);
  await user.press('Then');
  await user.choose('Add step', 'Calculate');
  await user.type('Input name', 'price');
  await user.choose('Datapoint for price', tariff);
  await user.type('Expression', 'value * price');
  await user.choose('Add step', 'Aggregate again');
  await step(user, 2).getByRole('combobox', { name: 'Aggregate' }).fill('timeOfMax');
  await user.page.keyboard.press('Enter');
  await user.expectSeries({ max: [10], timeOfMax: [start + 30 * hour] }, 'aggregate');

  await user.press('Remove step 2');
  await user.choose('Add step', 'Profile');
  await user.choose('Per', 'weekday');
  await expect(user.panel().getByRole('columnheader')).toContainText(['hour', 'weekday']);
  await expect
    .poll(() =>
      user.runs
        .at(-1)
        ?.frames[0]?.data.values.at(-1)
        ?.filter((cost) => cost !== 2)
    )
    .toEqual([10]);
});

test('the clock, its opposite, gas days and the day before are built from fields', async ({ user, page }) => {
  user.expectsRefusals = true;
  const meter = await store(user, 'meter', (hours) => 1000 + (hours < 0 ? 1 : 2) * hours);
  await user.edit({ datapoints: meter, aggregate: 'increase', window: '1d' }, dashboard);
  await user.press('Only while');
  await user.choose('Add condition', 'Clock');
  await user.type('Hours', 'at night');
  await expect(page.getByRole('group', { name: 'condition 1' }).getByRole('alert')).toContainText('at night');
  await user.press('Remove at night from Hours');
  await user.choose('Hours', '22:00-06:00');
  await user.expectSeries({ [meter]: [16, 16] });
  await user.choose('Weekdays', 'tue');
  await user.toggle('Not');
  await user.expectSeries({ [meter]: [48, 32] });
  await user.press('Remove condition 1');

  await user.press('Options');
  await user.choose('Shift', '1d');
  await user.expectSeries({ [meter]: [24, 48] });
  await user.press('Remove 1d from Shift');
  await user.choose('Windows from', '1970-01-01T06:00');
  await user.expectSeries({ [meter]: [12, 48, 36] });
  await user.type('Max rate', '1');
  await user.toggle('Spread steps');
  await user.expectSaved({ counter: { maxRate: '1' }, spread: false });
  await user.expectSeries({ [meter]: [0, 0, 0] });
});

test('hours above a limit are a duration, and their periods are annotations', async ({ user, page }) => {
  const room = await store(user, 'room', (hours) => ([12, 13, 14, 40].includes(hours) ? 28 : 21));
  const above = async () => {
    await user.choose('Add condition', 'Own value');
    await user.type('Value', '26');
  };
  await user.edit({ datapoints: room }, { ...dashboard, annotations: { list: [{ name: 'Heat', enable: true }] } });
  await user.choose('Aggregate', 'duration');
  await user.choose('Window', '1d');
  await user.press('Only while');
  await above();
  await user.expectSeries({ [room]: [3 * 3600, 3600] });

  await user.press('Back to dashboard');
  await user.press('Heat');
  await user.pick('Periods');
  await user.choose('Datapoints', room);
  await above();
  await expect(page.getByLabel('Annotation', { exact: true })).toHaveCount(2);
});

test('degree days are built from a daily mean and two steps', async ({ user }) => {
  // Monday's mean is 10 °C, though half its hours lie above 15.5. Tuesday's is 18 °C.
  const outdoors = await store(user, 'outdoors', (hours) => (hours < 12 ? 3 : hours < 24 ? 17 : 18));
  await user.edit({ datapoints: outdoors }, dashboard);
  await user.choose('Aggregate', 'mean');
  await user.choose('Window', '1d');
  await user.press('Then');
  await user.choose('Add step', 'Calculate');
  await user.type('Expression', 'max(15.5 - value, 0)');
  await user.expectSeries({ [outdoors]: [5.5, 0] });
  await user.choose('Add step', 'Aggregate again');
  await step(user, 2).getByRole('button', { name: 'Remove max from Aggregate' }).click();
  for (const [name, text] of Object.entries({ Aggregate: 'sum', Window: '1mo' })) {
    await step(user, 2).getByRole('combobox', { name }).fill(text);
    await user.page.keyboard.press('Enter');
  }
  await user.expectSaved({ then: [{ expr: 'max(15.5 - value, 0)' }, { aggregate: 'sum', window: '1mo' }] });
  await user.expectSeries({ [outdoors]: [5.5] });
});

test("a pump's run time and starts are built as a table", async ({ user }) => {
  const pump = await store(user, 'pump', (hours) => Number([3, 4, 10, 23, 24].includes(hours)));
  await user.edit({ datapoints: pump }, dashboard, 'table');
  await user.choose('Aggregate', 'duration', 'starts');
  await user.choose('Window', '1d');
  await user.choose('Add condition', 'Own value');
  await user.choose('Is', '=');
  await user.type('Value', '1');
  await user.choose('Format', 'Table of windows');
  await user.page.getByRole('combobox', { name: 'Column for each' }).click();
  await user.page.getByRole('option', { name: 'aggregate' }).click();
  await expect
    .poll(() => [user.column('duration'), user.column('starts')])
    .toEqual([
      [4 * 3600, 3600],
      [3, 0],
    ]);
});

test('completeness is built from a count and the length of its window', async ({ user }) => {
  const times = Array.from({ length: 42 }, (_, i) => start + i * hour);
  await user.send(
    'POST',
    'readings',
    times.map((time) => ({ datapoint: user.own, time, value: 1 }))
  );
  await user.edit({ datapoints: user.own }, dashboard);
  await user.choose('Aggregate', 'count');
  await user.choose('Window', '1d');
  await user.press('Then');
  await user.choose('Add step', 'Calculate');
  await user.type('Expression', '100 * value / (seconds / 3600)');
  await user.type('Unit', 'percent');
  await user.expectSeries({ [user.own]: [100, 75] });
  await user.expectSaved({ then: [{ unit: 'percent' }] });
});

test('two series become one by a label, and latest values get a column each', async ({ user }) => {
  await store(user, 'u', () => 230, { zone: user.own, tags: { key: 'volts' } });
  await store(user, 'i', () => 2, { zone: user.own, tags: { key: 'amps' } });
  await user.edit({ zone: user.own, aggregate: 'mean', window: '1d', combine: 'mean', by: 'key' }, dashboard);
  await user.press('Then');
  await user.choose('Add step', 'Calculate across series');
  await user.choose('Label', 'key');
  await user.type('Expression', 'volts * amps');
  await expect.poll(() => user.runs.at(-1)?.frames.map(({ data }) => data.values[1])).toEqual([[460, 460]]);

  await user.pick('Latest');
  await user.pick('One table');
  await user.choose('Column for each', 'key');
  await expect(user.panel().getByRole('columnheader')).toContainText(['amps', 'volts']);
});
