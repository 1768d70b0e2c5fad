import { expect, test, type User } from './user';

const time = { from: '2025-01-01T00:00:00Z', to: '2025-01-02T00:00:00Z' };

function panel(query: object) {
  return {
    type: 'timeseries',
    title: 'Chosen',
    gridPos: { x: 0, y: 0, w: 24, h: 8 },
    targets: [{ refId: 'A', ...query }],
  };
}

/** Stores each name's position, counted from 1, as its one reading. */
async function sensors(user: User, sites: Record<string, string[]>) {
  const datapoints = Object.entries(sites).flatMap(([site, ids]) =>
    ids.map((id) => ({ name: `${user.own}/${site}/${id}`, zone: user.own, tags: { site, id } }))
  );
  await user.send('PUT', 'datapoints', datapoints);
  await user.send(
    'POST',
    'readings',
    datapoints.map(({ name }, i) => ({ datapoint: name, time: '2025-01-01T12:00:00Z', value: i + 1 }))
  );
}

test("a variable made in the editor lists only the chosen site's sensors, sorted, each once @both", async ({
  user,
}) => {
  await sensors(user, { north: ['n2', 'shared', 'n1'], south: ['shared', 's1'] });
  const sites = { queryType: 'list', of: 'tagValues', tag: 'site', zone: user.own };
  await user.openDashboard({
    time,
    templating: {
      list: [
        { type: 'query', name: 'site', query: sites, multi: true },
        { type: 'query', name: 'sensor', query: '', includeAll: true },
      ],
    },
    panels: [panel({ zone: user.own, tags: { site: '$site', id: '$sensor' } })],
  });
  await user.press('Edit variable sensor');
  await user.choose('List of', 'Values of a tag');
  await user.choose('Of tag', 'id');
  await user.choose('Zone', user.own);
  await user.choose('Tag', 'site');
  await user.page.getByRole('region', { name: 'Variable sensor' }).getByRole('combobox', { name: 'site' }).click();
  await user.page.getByRole('option', { name: '$site' }).click();
  await user.press('Back to dashboard');

  await user.expectSeries({ n1: [3], n2: [1], shared: [2] }, 'id');
  await user.expectOptions('sensor', ['All', 'n1', 'n2', 'shared']);
  await user.choose('site', 'south');
  await expect.poll(() => user.runs.at(-1)?.frames.length).toBe(5);
  await user.expectOptions('sensor', ['All', 'n1', 'n2', 's1', 'shared']);
});

test('values with commas, quotes and stars stay whole', async ({ user }) => {
  await sensors(user, { x: ['a,b', "it's", 'a', 'b', 'a*'] });
  const ids = { queryType: 'list', of: 'tagValues', tag: 'id', zone: user.own };
  await user.openDashboard({
    time,
    templating: { list: [{ type: 'query', name: 'id', query: ids, multi: true, current: { value: 'a,b' } }] },
    panels: [panel({ datapoints: `${user.own}/x/$id` })],
  });
  await user.choose('id', "it's");
  await user.expectSeries({ 'a,b': [1], "it's": [2] }, 'id');
  await user.choose('id', 'a*');
  await user.expectSeries({ 'a,b': [1], "it's": [2], 'a*': [5] }, 'id');
});

test('a CQL variable has values and texts, and CQL binds what was chosen', async ({ user }) => {
  await user.openDashboard({
    time: { from: 'now-2d', to: 'now' },
    templating: { list: [{ type: 'query', name: 'table', query: '' }] },
    panels: [
      panel({
        queryType: 'cql',
        cql: "SELECT column_name FROM system_schema.columns WHERE keyspace_name = 'demo' AND table_name = 'weather' AND column_name IN ($table)",
      }),
    ],
  });
  await user.press('Edit variable table');
  await user.pick('CQL');
  await user.writeCql(
    "SELECT column_name, type FROM system_schema.columns WHERE keyspace_name = 'demo' AND table_name = 'weather'"
  );
  await expect.poll(() => user.runs.some(({ query }) => query.format === 'list')).toBe(true);
  await user.choose('table', 'timestamp');
  await expect.poll(() => user.runs.at(-1)?.frames[0]?.data.values).toEqual([['time']]);
});

test('ad hoc filters narrow a query by tags', async ({ user }) => {
  await sensors(user, { north: ['n1', 'n2'], south: ['s1'] });
  const filters = [
    { key: 'site', operator: '=', value: 'north' },
    { key: 'id', operator: '!=|', value: 'n1', values: ['n1', 's1'] },
  ];
  await user.openDashboard({
    time,
    templating: { list: [{ type: 'adhoc', name: 'filters', filters }] },
    panels: [panel({ zone: user.own })],
  });
  await user.expectSeries({ n2: [2] }, 'id');
});

test('annotations come from silences and from CQL @both', async ({ user, page }) => {
  await user.send(
    'POST',
    'readings',
    [9, 8, 5, 4, 1, 0].map((hours) => ({ datapoint: user.own, time: Date.now() - hours * 3_600_000, value: 1 }))
  );
  await user.openDashboard({
    time: { from: 'now-9h', to: 'now' },
    annotations: { list: [{ name: 'Events', enable: true }] },
    panels: [panel({ datapoints: user.own })],
  });
  await user.press('Events');
  await user.choose('Datapoints', user.own);
  await user.type('Longer than', '2h');
  await expect(page.getByLabel('Annotation', { exact: true })).toHaveCount(2);

  await user.pick('CQL');
  await user.writeCql(
    "SELECT time, station AS text FROM demo.weather WHERE station = 'city' AND $__timeFilter(time) LIMIT 3 ALLOW FILTERING"
  );
  await expect(page.getByLabel('Annotation', { exact: true })).toHaveCount(3);
});

test('chained variables with All warn of no name, and a raw one keeps its values apart', async ({ user }) => {
  await sensors(user, { north: ['n1', 'n2'], south: ['s1'] });
  const list = ['site', 'id'].map((tag) => ({
    type: 'query',
    name: tag,
    query: { queryType: 'list', of: 'tagValues', tag, zone: user.own },
    includeAll: true,
  }));
  for (const datapoints of [`${user.own}/$site/$id`, `${user.own}/*/\${id:raw}`]) {
    user.runs.length = 0;
    await user.openDashboard({ time, templating: { list }, panels: [panel({ datapoints })] });
    await user.expectSeries({ n1: [1], n2: [2], s1: [3] }, 'id');
    expect(user.runs.at(-1)?.frames.flatMap(({ schema }) => schema.meta?.notices ?? [])).toEqual([]);
  }
});
