import { expect, test, type User } from './user';

interface Saved {
  url: string;
  jsonData: object;
  secureJsonFields: object;
}

async function saved(user: User, uid = user.own): Promise<Saved> {
  return (await (await user.page.request.get(`/api/datasources/uid/${uid}`)).json()) as Saved;
}

/** Opens the settings of a new data source, and returns the address of the demo's cluster. */
async function addSource(user: User): Promise<string> {
  await user.page.request.post('/api/datasources', { data: { uid: user.own, jsonData: {} } });
  await user.open({ page: 'settings', source: user.own });
  return (await saved(user, 'zerorow')).url;
}

async function saveAndTest(user: User) {
  await user.press('Save & test');
  await expect(user.page.getByRole('status', { name: /Cassandra \d/ })).toBeVisible();
}

test('contact points alone connect @both', async ({ user, page }) => {
  user.expectsRefusals = true;
  const address = await addSource(user);
  await user.press('Save & test');
  await expect(page.getByRole('alert')).toContainText('host:port');
  await user.type('Contact points', address);
  await saveAndTest(user);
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
  await user.type('Contact points', await addSource(user));
  await user.press('Visibility labels');
  await user.choose('Labels of the Editor role', 'ops', 'eu');
  await user.choose('Login', 'sa-1-fleet');
  await user.choose('Labels of sa-1-fleet', 'eu');
  await user.press('Additional settings');
  await user.choose('Allowed keyspaces', 'demo');
  await user.toggle('Discover nodes');
  await saveAndTest(user);
  expect((await saved(user)).jsonData).toEqual({
    authorizations: { roles: { Editor: ['ops', 'eu'] }, logins: { 'sa-1-fleet': ['eu'] } },
    allowedKeyspaces: ['demo'],
    discoverHosts: false,
  });
});
