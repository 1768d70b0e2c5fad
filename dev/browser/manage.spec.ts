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
  await expect(page.getByRole('alert')).toContainText('soon');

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
  await expect(page.getByRole('button', { name: /Import file|Edit datapoint/ })).toHaveCount(0);
});
