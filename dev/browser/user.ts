import { randomUUID } from 'node:crypto';

import { test as base, expect, type Locator, type Page } from '@playwright/test';

export { expect };

const resources = '/api/datasources/uid/zerorow/resources';

interface Frame {
  schema: { fields: Array<{ name: string; labels?: Record<string, string> }>; meta?: { notices?: object[] } };
  data: { values: unknown[][] };
}

/** One query that the page sent, and its answer. */
export interface Run {
  query: Record<string, unknown>;
  frames: Frame[];
}

/** Matches a label, which a sentence of description may follow. */
function labelled(label: string): RegExp {
  return new RegExp(`^${label}( ?[A-Z].*\\.)?$`);
}

/** Works the page by its labels, and remembers the queries that it ran, apart from lists. */
export class User {
  /** Begins the names of what a test makes, since tests share the demo's store. */
  readonly own = `t${randomUUID().slice(0, 8)}`;
  readonly runs: Run[] = [];
  /** Chromium logs an error for each refused request, which a test of a refusal must expect. */
  expectsRefusals = false;
  theme = 'dark';

  constructor(readonly page: Page) {}

  async watchQueries() {
    await this.page.route('**/api/ds/query*', async (route) => {
      const { queries } = route.request().postDataJSON() as { queries: Array<Run['query']> };
      // In the order in which they were sent, since a slow answer may arrive after a later one.
      const runs = queries.filter(({ queryType }) => queryType !== 'list').map((query): Run => ({ query, frames: [] }));
      this.runs.push(...runs);
      const response = await route.fetch();
      const { results } = (await response.json()) as { results: Record<string, { frames?: Frame[] }> };
      for (const run of runs) {
        run.frames = results[String(run.query.refId)]?.frames ?? [];
      }
      await route.fulfill({ response });
    });
  }

  open(address: Record<string, string>) {
    return this.page.goto(`?${new URLSearchParams({ theme: this.theme, ...address }).toString()}`);
  }

  /** Opens a dashboard that is not among the provisioned ones. */
  async openDashboard(dashboard: object) {
    await this.page.route('**/api/dashboards/uid/own', (route) => route.fulfill({ json: { dashboard } }));
    await this.open({ dashboard: 'own' });
  }

  /** Opens a saved query in a panel's editor. The rest of the dashboard may be given too. */
  async edit(query: object, dashboard: object = {}, type = 'timeseries') {
    const gridPos = { x: 0, y: 0, w: 24, h: 8 };
    await this.openDashboard({
      time: { from: 'now-2d', to: 'now' },
      panels: [{ type, title: 'New panel', gridPos, targets: [{ refId: 'A', ...query }] }],
      ...dashboard,
    });
    await this.press('Edit New panel');
  }

  /** The query in the open editor, as a dashboard would save it, but for its refId. */
  async saved(): Promise<Record<string, unknown>> {
    const json = await this.page.locator('[data-saved]').first().getAttribute('data-saved');
    return JSON.parse(json ?? '', (key, value: unknown) => (key === 'refId' ? undefined : value)) as Run['query'];
  }

  async expectSaved(fields: object) {
    await expect.poll(() => this.saved()).toMatchObject({ ...fields });
  }

  /** The next request to a resource route gets a proxy's 502. */
  async failOnce(route: string) {
    const refusal = { status: 502, contentType: 'text/html', body: 'Bad Gateway' };
    await this.page.route(`**/resources/${route}?*`, (request) => request.fulfill(refusal), { times: 1 });
  }

  /** The open dialog, or else the page. */
  private async scope(): Promise<Page | Locator> {
    const dialog = this.page.getByRole('dialog');
    return (await dialog.count()) > 0 ? dialog : this.page;
  }

  panel(title = 'New panel'): Locator {
    return this.page.getByRole('region', { name: title, exact: true });
  }

  async press(name: string) {
    await (await this.scope()).getByRole('button', { name, exact: true }).click();
  }

  async pick(name: string) {
    await (await this.scope()).getByRole('radio', { name, exact: true }).click();
  }

  async toggle(name: string) {
    await (await this.scope()).getByRole('switch', { name }).press('Space');
  }

  async unfold(editor: Locator) {
    const folded = editor.getByRole('button', { expanded: false });
    while ((await folded.count()) > 0) {
      await folded.first().click();
    }
  }

  async type(label: string, text: string) {
    const field = (await this.scope()).getByLabel(labelled(label)).and(this.page.locator('input'));
    await field.fill(text);
    await field.press('Enter');
  }

  /** Searches a menu for each text, and takes the option that begins with it. */
  async choose(name: string, ...texts: string[]) {
    const field = (await this.scope()).getByRole('combobox', { name: labelled(name) });
    for (const text of texts) {
      await field.click();
      await field.fill(text);
      const options = this.page.getByRole('option').filter({ has: this.page.getByText(text, { exact: true }) });
      await options.first().click();
    }
    await this.page.evaluate(() => (document.activeElement as HTMLElement).blur());
  }

  async expectOptions(name: string, options: Array<string | RegExp>) {
    const field = this.page.getByRole('combobox', { name, exact: true });
    await field.click();
    await expect(this.page.getByRole('listbox')).not.toHaveAttribute('aria-busy', 'true');
    await expect(this.page.getByRole('option')).toHaveText(options);
    await field.blur();
  }

  async writeCql(statement: string) {
    await this.page.locator('.monaco-editor .view-lines').click();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(statement);
    await this.page.keyboard.press('ControlOrMeta+Enter');
  }

  async drop(name: string, content: string | Buffer) {
    await this.press('Import file');
    await this.page
      .locator('input[type=file]')
      .setInputFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
  }

  /** Sets data up behind the page's back, or checks on it. */
  async send(method: string, route: string, data?: object): Promise<string> {
    const response = await this.page.request.fetch(`${resources}/${route}`, { method, data });
    expect(response.ok(), await response.text()).toBe(true);
    return response.text();
  }

  /** A column of the last run's first frame. */
  column(name: string): unknown[] | undefined {
    const frame = this.runs.at(-1)?.frames[0];
    return frame?.data.values[frame.schema.fields.findIndex((field) => field.name === name)];
  }

  /** Waits for the last run to give these values, by the label that tells its series apart. */
  async expectSeries(expected: Record<string, unknown>, label = 'datapoint') {
    const drawn = () =>
      (this.runs.at(-1)?.frames ?? []).flatMap(({ schema, data }) =>
        schema.fields[1] ? [[schema.fields[1].labels?.[label], data.values[1]]] : []
      );
    await expect.poll((): unknown => Object.fromEntries(drawn())).toEqual(expected);
  }
}

export const test = base.extend<{ user: User }>({
  user: async ({ page }, use) => {
    const user = new User(page);
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('console', (message) => {
      const refusal = user.expectsRefusals && message.text().startsWith('Failed to load resource');
      if (message.type() === 'error' && !refusal) {
        errors.push(`${message.text()} ${message.location().url}`);
      }
    });
    await user.watchQueries();
    await use(user);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    expect(errors, 'errors in the console').toEqual([]);
  },
});
