import { execFileSync } from 'node:child_process';

import { defineConfig, type Project } from '@playwright/test';

const preview = process.env.ZEROROW_PREVIEW;

/** These need a running demo. go tool mage test starts one, and sets ZEROROW_PREVIEW to its address. */
function browserProjects(): Project[] {
  const use = {
    baseURL: `${preview}/`,
    launchOptions: { executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim() },
    viewport: { width: 1400, height: 1000 },
    locale: 'en-US',
    timezoneId: 'Asia/Tokyo', // far from UTC, so that a zone left out shows
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
  } as const;
  const testDir = 'dev/browser';
  return [
    { name: 'react18', testDir, testMatch: '*.spec.ts', use },
    // Tests tagged @both also run on the newest Grafana libraries, and on the oldest that plugin.json admits.
    {
      name: 'oldest18',
      testDir,
      testMatch: '*.spec.ts',
      grep: /@both/,
      use: { ...use, baseURL: `${preview}/oldest/` },
    },
    { name: 'react19', testDir, testMatch: '*.spec.ts', grep: /@both/, use: { ...use, baseURL: `${preview}/newest/` } },
    { name: 'screenshots', testDir, testMatch: 'screenshots.ts', use: { ...use, timezoneId: 'Europe/Vienna' } },
  ];
}

export default defineConfig({
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  projects: [
    // Unit tests run in Node.js, so what they import must not load Grafana's libraries.
    { name: 'unit', testMatch: '*.test.ts' },
    ...(preview ? browserProjects() : []),
  ],
});
