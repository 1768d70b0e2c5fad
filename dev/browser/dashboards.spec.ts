import { readFileSync } from 'node:fs';

import plugin from '../../plugin.json' with { type: 'json' };
import { expect, test } from './user';

for (const { name, path } of plugin.includes) {
  const { uid, panels } = JSON.parse(readFileSync(`dist/${path}`, 'utf8')) as {
    uid: string;
    panels: Array<{ title: string }>;
  };

  test(`each panel of "${name}" draws, and its editor opens  @both`, async ({ user, page }) => {
    await user.open({ dashboard: uid });
    for (const { title } of panels) {
      await expect(
        user.panel(title).locator('canvas, svg[role=img], [role=table], output').first(),
        title
      ).toBeVisible();
    }
    for (const { title } of panels) {
      await user.press(`Edit ${title}`);
      await expect(
        page.getByRole('region', { name: 'Query A' }).getByRole('button', { name: 'CQL that ran' }),
        title
      ).toBeVisible();
      await user.press('Back to dashboard');
    }
  });
}
