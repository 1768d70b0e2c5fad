import { expect, test, type User } from './user';

interface Saved {
  url: string;
  jsonData: { hosts?: string[] };
  secureJsonFields: object;
}

async function saved(user: User, uid = user.own): Promise<Saved> {
  return (await (await user.page.request.get(`/api/datasources/uid/${uid}`)).json()) as Saved;
}

/** Opens the settings of a new data source, and returns the address of the demo's cluster. */
async function addSource(user: User, data: object = { jsonData: {} }): Promise<string> {
  await user.page.request.post('/api/datasources', { data: { uid: user.own, ...data } });
  await user.open({ page: 'settings', source: user.own });
  return demoAddress(user);
}

async function demoAddress(user: User): Promise<string> {
  const { hosts = [] } = (await saved(user, 'zerorow')).jsonData;
  return String(hosts);
}

async function saveAndTest(user: User) {
  await user.press('Save & test');
  await expect(user.page.getByRole('status', { name: /Cassandra \d/ })).toBeVisible();
}

test('contact points alone connect @both', async ({ user, page }) => {
  user.expectsRefusals = true;
  const address = await addSource(user);
  await user.press('Save & test');
  await expect(page.getByRole('alert')).toContainText('Contact points');
  await page.getByLabel(/^Contact points/).fill(`${address}, ${address}`);
  await saveAndTest(user);
  expect(await saved(user)).toMatchObject({ url: '', jsonData: { hosts: [address, address] } });
});

test('a saved password is never shown, survives other changes, and can be reset', async ({ user, page }) => {
  await user.type('Contact points', await addSource(user));
  await user.type('User', 'grafana');
  await user.type('Password', 'open sesame');
  await saveAndTest(user);

  await page.reload();
  await expect(page.getByLabel(/^Password/)).toBeDisabled();
  expect(await page.content()).not.toContain('sesame');
  await user.press('Additional settings');
  await user.type('Query timeout', '45s');
  const [request] = await Promise.all([page.waitForRequest((sent) => sent.method() === 'PUT'), saveAndTest(user)]);
  expect(request.postDataJSON()).not.toHaveProperty('secureJsonData.password');
  expect(await saved(user)).toMatchObject({
    jsonData: { user: 'grafana', queryTimeout: '45s' },
    secureJsonFields: { password: true },
  });

  await user.press('Reset');
  await user.type('User', '');
  await saveAndTest(user);
  expect((await saved(user)).secureJsonFields).toEqual({});
});

test('the store shows its state and its CQL, and a button sets it up', async ({ user, page }) => {
  await user.type('Contact points', await addSource(user));
  await user.type('Store keyspace', user.own);
  await saveAndTest(user);
  await expect(page.getByText('Not set up', { exact: true })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Set up the store' })).toBeDisabled();
  await user.press('CQL that creates the store');
  await expect(page.locator('pre')).toContainText(user.own);

  await user.toggle('Allow writes');
  await saveAndTest(user);
  await user.press('Set up the store');
  await expect(page.getByText('Ready', { exact: true })).toBeVisible({ timeout: 90_000 });
});

test('labels and lists are saved in the shape that provisioning uses', async ({ user }) => {
  const address = await addSource(user);
  await user.type('Contact points', address);
  await user.press('Visibility labels');
  await user.choose('Labels of the Editor role', 'ops', 'eu');
  await user.choose('Login', 'sa-1-fleet');
  await user.choose('Labels of sa-1-fleet', 'eu');
  await user.press('Additional settings');
  await user.choose('Allowed keyspaces', 'demo');
  await user.toggle('Discover nodes');
  await saveAndTest(user);
  expect((await saved(user)).jsonData).toEqual({
    hosts: [address],
    disableGrafanaCache: true,
    authorizations: { roles: { Editor: ['ops', 'eu'] }, logins: { 'sa-1-fleet': ['eu'] } },
    allowedKeyspaces: ['demo'],
    discoverHosts: false,
  });
});

test("a provisioned source's url is shown, and what the page has no field for is kept", async ({ user, page }) => {
  const url = await demoAddress(user);
  const newDatapoints = [{ match: 'cpu.*', retention: '30d', tags: { kind: 'host' } }];
  await addSource(user, { url, jsonData: { newDatapoints } });
  await expect(page.getByLabel(/^Contact points/)).toHaveValue(url);
  await expect(page.getByText('New datapoints: cpu.*')).toBeVisible();
  await user.press('Additional settings');
  await user.type('Cache size', '64MiB');
  await saveAndTest(user);
  expect(await saved(user)).toMatchObject({ url, jsonData: { newDatapoints, cacheSize: '64MiB' } });
});

test('Save & test names the field of a wrong setting', async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.type('Contact points', await addSource(user));
  await user.press('Additional settings');
  await user.type('Allowed keyspaces', 'dmeo');
  await user.press('Save & test');
  await expect(page.getByRole('alert')).toContainText(/dmeo.*Allowed keyspaces/);

  await user.type('Query timeout', 'soon');
  await user.press('Save & test');
  await expect(page.getByRole('alert')).toContainText('Query timeout');
});

test("with the store in the user's own keyspace, their tables can be read", async ({ user }) => {
  await user.type('Contact points', await addSource(user));
  await user.type('Store keyspace', 'demo');
  await saveAndTest(user);
  await user.open({ page: 'query', source: user.own });
  await user.pick('Table');
  await user.choose('Keyspace', 'demo');
  await user.choose('Table', 'weather');
  await expect(user.panel().locator('canvas')).toBeVisible();
});

test("the store's state can be asked for again", async ({ user, page }) => {
  user.expectsRefusals = true;
  await user.failOnce('schema');
  await user.open({ page: 'settings' });
  await expect(page.getByText('The state of the store is unknown')).toBeVisible();
  await user.press('Try again');
  await expect(page.getByText('Ready', { exact: true })).toBeVisible();
});

test('a store of an earlier release is offered its upgrade', async ({ user, page }) => {
  // The back end's own tests migrate a real one.
  const old = { keyspace: 'old', state: 'outdated', cql: 'ALTER TABLE old.marks' };
  await page.route('**/resources/schema?*', (route) => route.fulfill({ json: old }), { times: 1 });
  const { jsonData } = await saved(user, 'zerorow');
  await addSource(user, { jsonData });
  await expect(page.getByText('Needs an upgrade')).toBeVisible();
  await Promise.all([page.waitForRequest('**/resources/setup?*'), user.press('Upgrade the store')]);
  await expect(page.getByText('Ready', { exact: true })).toBeVisible();
});
