import { expect, test } from '@playwright/test';

import { RequestError } from '../source/RequestError';
import { check } from './check';
import { Parts } from './Parts';
import type { Upload } from './send';
import { emptyAccount, spellAccount, store } from './store';

const rows = Array.from({ length: 1000 }, (_, i) => `${i},${'x'.repeat(95)}`);
const ignore = () => undefined;

/** A file, and a server that takes bodies of 30,000 bytes, and gives the status that fail chooses for each write. */
function fake(fail: (write: number) => number | undefined = ignore) {
  const kept: string[] = [];
  let writes = 0;
  const upload: Upload = {
    route: 'readings',
    options: {},
    parts: new Parts(`title\ntime,note\n${rows.join('\n')}\n`, 'csv'),
    async write({ dryRun }, body) {
      const [title, header, ...lines] = (await body.text()).trimEnd().split('\n');
      expect([title, header]).toEqual(['title', 'time,note']);
      const status = body.size > 30_000 ? 413 : dryRun ? undefined : fail(++writes);
      if (status !== undefined) {
        throw new RequestError('line 3 is refused', status);
      }
      kept.push(...(dryRun ? [] : lines));
      return { stored: lines.length, firstRow: 3 };
    },
  };
  const run = async () => store(upload, emptyAccount(await check(upload, ignore)), ignore);
  return { upload, kept, run };
}

test('parts shrink until they pass, while checking or while storing, and each row goes once', async () => {
  const { kept, run } = fake((write) => (write === 2 ? 413 : undefined));
  expect(await run()).toMatchObject({ stored: 1000, failure: undefined });
  expect(kept).toEqual(rows);
});

for (const [status, unsure] of [
  [0, true],
  [429, true],
  [502, true],
  [503, true],
  [400, false],
  [403, false],
] as const) {
  test(`after status ${status} a part is ${unsure ? 'perhaps' : 'not'} stored, and the rest can follow`, async () => {
    const { upload, kept, run } = fake((write) => (write === 2 ? status : undefined));
    const account = await run();
    const next = kept.length + 3;
    expect(account.failure).toBe(`line ${next} is refused`);
    expect(spellAccount(account, upload)).toEqual([
      `Lines 1 to ${next - 1}: stored (${kept.length} readings).`,
      ...(unsure ? [expect.stringMatching(`^Lines ${next} to \\d+: perhaps stored`)] : []),
      expect.stringMatching(`^Lines ${unsure ? '\\d+' : next} to 1.?002: not stored`),
    ]);
    expect(await store(upload, account, ignore)).toMatchObject({ stored: 1000, failure: undefined });
    expect(kept).toEqual(rows);
  });
}

test('a part that was perhaps stored stays so when a second try is refused', async () => {
  const { upload, run } = fake((write) => (write === 1 ? 0 : 403));
  expect(spellAccount(await store(upload, await run(), ignore), upload)[0]).toContain('perhaps stored');
});

test('a skipped line is named by its place in the file', async () => {
  const { upload } = fake();
  const write: Upload['write'] = async (parameters, body) => {
    const index = (await body.text()).split('\n').indexOf(rows[900] ?? '');
    return { ...(await upload.write(parameters, body)), firstSkipped: index < 0 ? undefined : `line ${index + 1}` };
  };
  const account = await store({ ...upload, write }, emptyAccount(await check(upload, ignore)), ignore);
  expect(account.firstSkipped).toBe('line 903');
});

test('a record that no part can carry ends the shrinking', async () => {
  const upload = { ...fake().upload, write: () => Promise.reject(new RequestError('too large', 413)) };
  await expect(check(upload, ignore)).rejects.toThrow('too large');
});
