import { expect, test, type User } from './user';

async function editOwn(user: User) {
  const times = ['2025-01-01T10:00:00Z', '2025-01-01T11:00:00Z', '2025-01-05T10:00:00Z'];
  await user.send(
    'POST',
    'readings',
    times.map((time, i) => ({ datapoint: user.own, time, value: i + 1 }))
  );
  await user.open({ page: 'query', from: '2025-01-01T00:00:00Z', to: '2025-01-02T00:00:00Z' });
  await user.choose('Datapoints', user.own);
  await expect(user.panel()).toContainText(user.own);
  await user.press('Edit datapoint');
}

async function saved(user: User): Promise<unknown> {
  return JSON.parse(await user.send('GET', `datapoints?q=${user.own}`));
}

test("a datapoint's fields are set and cleared, and the others kept @both", async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.send('PUT', 'datapoints', { name: user.own, description: 'Old' });
  await editOwn(user);
  await user.type('Description', '');
  await user.type('Unit', 'celsius');
  await user.choose('Zone', `${user.own}/attic`);
  await user.press('Write filter');
  await user.type('Deadband', '0.5');
  await user.type('Watchdog', 'soon');
  await user.press('Save');
  await expect(page.getByRole('alert')).toContainText(/“Watchdog”.*soon/);

  await user.send('PUT', 'datapoints', { name: user.own, type: 'set meanwhile' });
  await page.getByLabel('Watchdog').fill('15m');
  await user.press('Save');
  await expect(page.getByRole('dialog')).toBeHidden();
  const [datapoint] = (await saved(user)) as [object];
  expect(datapoint).toMatchObject({
    unit: 'celsius',
    zone: `${user.own}/attic`,
    deadband: 0.5,
    watchdog: '15m',
    type: 'set meanwhile',
  });
  expect(datapoint).not.toHaveProperty('description');
});

test('a formula makes a new datapoint', async ({ user }) => {
  const doubled = `${user.own}/doubled`;
  await editOwn(user);
  await user.choose('Datapoint', doubled);
  await user.press('Formula');
  await user.type('Expression', 'x * 2');
  await user.choose('Input name', 'x');
  await user.choose('Datapoint for x', user.own);
  await user.press('Save');
  await expect(user.page.getByRole('dialog')).toBeHidden();
  await user.choose('Datapoints', doubled);
  await user.expectSeries({ [user.own]: [1, 2], [doubled]: [2, 4] });
});

test('deleting takes a confirmation', async ({ user, page }) => {
  const confirm = async () => {
    await expect(page.getByRole('button', { name: 'Delete', exact: true })).toBeDisabled();
    await page.getByRole('dialog').getByRole('textbox').fill('delete');
    await user.press('Delete');
    await expect(page.getByRole('dialog')).toBeHidden();
  };
  await editOwn(user);
  await user.press('Delete readings in range');
  await confirm();
  await expect(user.panel()).toContainText('No data');
  expect(await user.send('GET', `readings?datapoint=${user.own}`)).toContain('2025-01-05');

  await user.press('Edit datapoint');
  await user.choose('Datapoint', user.own);
  await user.press('Delete datapoint');
  await confirm();
  expect(await saved(user)).toEqual([]);
});

test('an Editor is offered no deletes, and a Viewer no writes', async ({ user, page }) => {
  await page.setExtraHTTPHeaders({ 'X-Zerorow-User': 'Editor' });
  await editOwn(user);
  await expect(page.getByRole('button', { name: 'Save' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Delete' })).toHaveCount(0);

  await page.setExtraHTTPHeaders({ 'X-Zerorow-User': 'Viewer' });
  await Promise.all([page.waitForResponse('**/permissions*'), page.reload()]);
  await user.choose('Datapoints', user.own);
  await expect(page.getByRole('button', { name: /Import file|Edit (datapoint|many|zone)/ })).toHaveCount(0);
});

test('edits outlast Escape and a click beside the dialog, and a refusal is in sight @both', async ({ user, page }) => {
  user.expectsRefusals = true;
  await editOwn(user);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog'), 'one that is untouched closes').toBeHidden();

  await user.press('Edit datapoint');
  await page.setViewportSize({ width: 700, height: 500 });
  for (const section of ['Storage and access', 'Formula', 'Write filter']) {
    await user.press(section);
  }
  await user.type('Min', '5');
  await user.type('Max', '3');
  await page.getByLabel('Description').fill('Kept');
  await page.keyboard.press('Escape');
  await page.mouse.click(2, 2);
  await expect(page.getByLabel('Description')).toHaveValue('Kept');
  await user.press('Save');
  await expect(page.getByRole('alert')).toContainText('“Min” (5) is above “Max” (3)');
  await expect(page.getByRole('alert')).toBeInViewport({ ratio: 1 });
});

test('states and a counter are saved, and so is a zone that was only typed', async ({ user, page }) => {
  await editOwn(user);
  await user.press('States and counter');
  for (const state of ['off', 'heat', 'cool']) {
    await user.type('States', state);
  }
  await user.type('Rollover', '100000');
  await page.getByRole('dialog').getByRole('combobox', { name: 'Zone' }).fill(`${user.own}/attic`);
  await user.press('Save');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(await saved(user)).toMatchObject([
    { states: ['off', 'heat', 'cool'], counter: { rollover: 100000 }, zone: `${user.own}/attic` },
  ]);
});

test('a retention under an hour and a visibility that locks the user out are asked about', async ({ user, page }) => {
  user.expectsRefusals = true;
  await editOwn(user);
  await user.press('Storage and access');
  await user.type('Retention', '6m');
  await user.press('Save');
  await expect(page.getByRole('alert')).toContainText('6mo');
  expect(await saved(user)).not.toHaveProperty('0.retention');
  await user.press('Keep under an hour');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(await saved(user)).toMatchObject([{ retention: '6m' }]);

  await user.press('Edit datapoint');
  await user.choose('Datapoint', user.own);
  await user.press('Storage and access');
  await user.type('Visibility', 'nobody');
  await user.press('Save');
  await expect(page.getByRole('alert')).toContainText('Your labels do not satisfy “nobody”');
  expect(await saved(user)).toHaveLength(1);
  await user.press('Save and lock me out');
  await expect.poll(() => saved(user)).toEqual([]);

  await user.press('Edit datapoint');
  await user.type('Datapoint', user.own);
  await user.press('Delete datapoint');
  await user.type('Type delete to confirm', 'delete');
  await expect(page.getByRole('dialog')).toBeHidden();
  await user.send('PUT', 'datapoints', { name: user.own }); // the name is free again
});

test('a rename takes the readings, the query and unsaved edits along', async ({ user, page }) => {
  const name = `${user.own}/new`;
  await editOwn(user);
  await user.type('Unit', 'bar');
  await user.press('Rename');
  await page.getByLabel('New name').fill(name);
  await user.press('Rename');
  await expect(page.getByLabel('Unit')).toHaveValue('bar');
  await user.press('Save');
  await expect(page.getByRole('dialog')).toBeHidden();
  await user.expectSeries({ [name]: [1, 2] });
  expect(await saved(user)).toMatchObject([{ name, unit: 'bar' }]);
});

test('many datapoints are changed at once, after a look at how many', async ({ user, page }) => {
  const before = { description: 'Old', tags: { side: 'north', old: 'yes' } };
  await user.send(
    'PUT',
    'datapoints',
    ['a/1', 'a/2', 'b'].map((name) => ({ name: `${user.own}/${name}`, ...before }))
  );
  await user.edit({ queryType: 'series', datapoints: [`${user.own}/a/*`] });
  await user.press('Edit many');
  await expect(page.getByText('2 datapoints chosen')).toBeVisible();
  await user.choose('Fields to change', 'Description', 'Unit');
  await user.type('New unit', 'bar');
  await user.choose('Tags to remove', 'old');
  await user.press('Save');
  await expect(page.getByRole('alert')).toContainText('clears Description, and sets Unit to bar');
  await user.press('Change 2 datapoints');
  await expect(page.getByRole('dialog')).toBeHidden();
  const after = { unit: 'bar', tags: { side: 'north' } };
  const fields = ((await saved(user)) as Array<Record<string, unknown>>).map(({ description, unit, tags }) => ({
    description,
    unit,
    tags,
  }));
  expect(fields).toEqual([after, after, before]);
});

test("a zone's description and attributes are saved, numbers as numbers", async ({ user, page }) => {
  await user.edit({ queryType: 'latest', zone: user.own });
  await user.press('Edit zone');
  await user.type('Description', 'The annex');
  for (const [key, text] of Object.entries({ area: '120.5', code: '007' })) {
    await user.type('Attribute', key);
    await user.type(key, text);
  }
  await user.press('Save');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(JSON.parse(await user.send('GET', 'zones'))).toContainEqual({
    name: user.own,
    description: 'The annex',
    attributes: { area: 120.5, code: '007' },
  });
});

test('a layer is made with a track and a retention, and deleted', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.edit({ queryType: 'features', layer: user.own });
  await user.press('Edit layer');
  await user.type('Track property', 'van');
  await user.type('Retention', '30');
  await user.press('Save');
  await expect(page.getByRole('button', { name: 'Keep under an hour' })).toBeVisible();
  await user.type('Retention', '30d');
  await user.press('Save');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(JSON.parse(await user.send('GET', 'layers'))).toContainEqual(
    expect.objectContaining({ name: user.own, track: 'van', retention: '30d' })
  );

  await user.press('Edit layer');
  await user.press('Delete layer');
  await user.type('Type delete to confirm', 'delete');
  await expect(page.getByText('Choose a layer.')).toBeVisible();
  expect(await user.send('GET', 'layers')).not.toContain(user.own);
});
