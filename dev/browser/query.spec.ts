import { expect, test, type User } from './user';

const range = { page: 'query', from: '2025-01-31T00:00:00Z', to: '2025-02-02T00:00:00Z' };

/** Two rooms, with readings on both sides of a month's end. Tokyo's 1 February starts at 15:00 UTC. */
async function twoRooms(user: User) {
  const [hall, lab] = [`${user.own}/hall`, `${user.own}/lab`];
  await user.send('PUT', 'datapoints', [
    { name: hall, zone: `${user.own}/ground`, tags: { room: 'hall' } },
    { name: lab, zone: `${user.own}/first`, type: user.own, tags: { room: 'lab' } },
  ]);
  await user.send('POST', 'readings', [
    { datapoint: hall, time: '2025-01-31T10:00:00Z', value: 10 },
    { datapoint: hall, time: '2025-01-31T23:30:00Z', value: 20 },
    { datapoint: hall, time: '2025-02-01T00:30:00Z', value: 30 },
    { datapoint: lab, time: '2025-01-31T12:00:00Z', value: 1 },
    { datapoint: lab, time: '2025-02-01T00:00:00Z', value: 0 },
  ]);
  await user.open(range);
  return { hall, lab };
}

test('editing a query changes the graph @both', async ({ user, page }, { project }) => {
  const { hall } = await twoRooms(user);
  await expect(page.getByRole('heading', { level: 1 })).toHaveAttribute(
    'title',
    new RegExp(`^React ${project.name.slice(-2)}`)
  );
  await expect(page.getByText('Choose datapoints, a zone, a type or a tag.')).toBeVisible();
  expect(user.runs, 'an unfinished query is not sent').toEqual([]);

  await user.choose('Datapoints', hall);
  await user.expectSeries({ [hall]: [10, 20, 30] });
  expect(user.runs.at(-1)?.query.thin, 'a new query is thinned').toBe(true);
  await expect(user.panel()).toContainText(hall);
  const picture = () =>
    user
      .panel()
      .locator('canvas')
      .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const before = await picture();

  await user.choose('Aggregate', 'mean');
  await user.choose('Window', '1d');
  await user.expectSeries({ [hall]: [10, 25, null] });
  await expect.poll(picture).not.toBe(before);

  await user.press('CQL that ran');
  await expect(page.locator('pre')).toContainText('SELECT');
});

test('zones, types, tags and patterns select series', async ({ user }) => {
  const { hall, lab } = await twoRooms(user);
  const [both, labAlone] = [{ [hall]: [10, 20, 30], [lab]: [1, 0] }, { [lab]: [1, 0] }];
  await user.choose('Zone', user.own);
  await user.expectSeries(both);
  await user.choose('Tag', 'room');
  await user.choose('room', 'lab');
  await user.expectSeries(labAlone);
  await user.press('Remove room');
  await user.expectSeries(both);
  await user.choose('Type', user.own);
  await user.expectSeries(labAlone);

  await user.open(range);
  await user.choose('Datapoints', `${user.own}/*`);
  await user.expectSeries(both);
});

test('a condition keeps what happened while it held', async ({ user }) => {
  const { hall, lab } = await twoRooms(user);
  await user.choose('Datapoints', hall);
  await user.press('Only while');
  await user.choose('Add condition', 'Another datapoint');
  await user.choose('Datapoint', lab);
  await user.expectSeries({ [hall]: [20] });
  await user.type('Value', '0');
  await user.expectSeries({ [hall]: [30] });
});

test('latest shows the last reading, and silences the gaps', async ({ user }) => {
  const { hall } = await twoRooms(user);
  await user.choose('Datapoints', hall);
  await user.pick('Latest');
  await user.expectSeries({ [hall]: [30] });
  await expect(user.panel()).toContainText('30');

  await user.pick('Silences');
  await user.type('Longer than', '13h');
  await expect(user.panel()).toContainText('2025-01-31 19:00:00');
  await expect(user.panel()).toContainText('2025-02-01 08:30:00');
});

test('text runs the query on Enter or blur, and stays text', async ({ user, page }) => {
  const { hall } = await twoRooms(user);
  await user.choose('Datapoints', hall);
  await user.expectSeries({ [hall]: [10, 20, 30] });
  const markup = '<img src=x onerror=alert(1)>';
  await page.getByLabel('Legend').pressSequentially(markup);
  await page.getByLabel('Legend').blur();
  await expect(user.panel()).toContainText(markup);
  expect(user.runs.map(({ query }) => query.alias)).toEqual([undefined, markup]);
});

test('an error shows in the editor, and goes when it is mended', async ({ user, page }) => {
  user.expectsRefusals = true;
  const { hall } = await twoRooms(user);
  await user.choose('Datapoints', hall);
  await user.choose('Aggregate', 'max');
  await user.choose('Window', 'fortnight');
  await expect(page.getByRole('alert', { name: 'The query failed' })).toContainText('fortnight');
  await user.choose('Window', 'range');
  await user.expectSeries({ [hall]: [30] });
  await expect(page.getByRole('alert', { name: 'The query failed' })).toBeHidden();
});

test('the keyboard alone finds one datapoint among 10,000', async ({ user, page }) => {
  const names = Array.from({ length: 10_000 }, (_, i) => `${user.own}/sensor-${i}`);
  await user.send(
    'PUT',
    'datapoints',
    names.map((name) => ({ name }))
  );
  const wanted = `${user.own}/sensor-9876`;
  await user.send('POST', 'readings', { datapoint: wanted, time: '2025-01-31T10:00:00Z', value: 7 });
  await user.open(range);
  await page.getByRole('radio', { name: 'Store' }).focus();
  while (
    !(await page.getByRole('combobox', { name: 'Datapoints' }).evaluate((field) => field === document.activeElement))
  ) {
    await page.keyboard.press('Tab');
  }
  await page.keyboard.insertText('sensor-9876');
  await expect(page.getByRole('option').last()).toHaveText(wanted);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await user.expectSeries({ [wanted]: [7] });
});

test('a datapoint has a page with its graph and its latest value', async ({ user }) => {
  const { hall } = await twoRooms(user);
  await user.open({ datapoint: hall, from: range.from, to: range.to });
  await expect(user.panel(hall).locator('canvas')).toBeVisible();
  await expect(user.panel('Latest')).toContainText('30');
});

test('a search finds words in any order, and Enter takes a full name', async ({ user, page }) => {
  const { hall } = await twoRooms(user);
  await page.getByRole('combobox', { name: 'Datapoints' }).fill('temp office');
  await expect(page.getByRole('option', { name: 'floor2/office/temp' })).toBeVisible();
  await user.type('Datapoints', hall);
  await user.expectSeries({ [hall]: [10, 20, 30] });
});

test('a look at other types, or a swap of the aggregate, loses nothing and saves only what applies @both', async ({
  user,
}) => {
  const datapoints = ['outdoor/temp'];
  const condition = { datapoint: 'floor2/office/window', op: '=', value: 0 };
  const query = {
    queryType: 'series',
    datapoints,
    aggregate: ['mean'],
    window: '1d',
    timezone: 'Europe/Vienna',
    while: condition,
  };
  await user.edit(query);
  for (const [type, saved] of Object.entries({ Latest: { datapoints }, Silences: { datapoints }, CQL: {} })) {
    await user.pick(type);
    await expect.poll(() => user.saved()).toEqual({ queryType: type.toLowerCase(), ...saved });
  }
  await user.pick('Series');
  await expect.poll(() => user.saved()).toEqual(query);

  await user.press('Remove mean from Aggregate');
  await expect.poll(() => user.saved()).toEqual({ queryType: 'series', datapoints, while: condition });
  await user.choose('Aggregate', 'max');
  await expect.poll(() => user.saved()).toEqual({ ...query, aggregate: ['max'] });
});

test("a rule's editor offers only what a rule can evaluate", async ({ user, page }) => {
  await user.open({ page: 'rule' });
  await expect(page.getByRole('radiogroup', { name: 'Query type' })).toHaveText('Series Latest Features CQL');
  await expect(page.getByRole('radio', { name: 'One table' })).toBeHidden();
  await user.pick('CQL');
  await user.expectSaved({ format: 'series' });
  await user.pick('Features');
  await user.expectSaved({ format: 'number' });
  await page.getByRole('combobox', { name: 'Format' }).click();
  await expect(page.getByRole('option')).toHaveText([/^Stops/, /^Visits/, /^Number/, /^Time series/]);
});

test('filters that came along from a dashboard are shown, and can be removed', async ({ user, page }) => {
  const { hall, lab } = await twoRooms(user);
  const adhocFilters = [{ key: 'room', operator: '=', value: 'lab' }];
  await user.edit({ zone: user.own, adhocFilters }, { time: range });
  await user.expectSeries({ [lab]: [1, 0] });
  await expect(page.getByText('room = lab')).toBeVisible();
  await user.press('Remove the filters');
  await user.expectSeries({ [hall]: [10, 20, 30], [lab]: [1, 0] });
});

test("the dashboard's time zone is saved by its name", async ({ user, page }) => {
  await user.edit({ datapoints: 'outdoor/temp', aggregate: 'mean', timezone: 'UTC' });
  await page.getByRole('combobox', { name: 'Time zone' }).click();
  await page.getByRole('option', { name: "The dashboard's" }).click();
  await user.expectSaved({ timezone: 'Asia/Tokyo' });
});
