import { execFileSync } from 'node:child_process';

import { defineConfig } from '@playwright/test';

const preview = process.env.ZEROROW_PREVIEW;
if (!preview) {
  throw new Error('Run go tool mage test, or set ZEROROW_PREVIEW to the address of a running demo.');
}

export default defineConfig({
  testDir: 'dev/browser',
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    launchOptions: { executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim() },
    viewport: { width: 1400, height: 1000 },
    locale: 'en-US',
    timezoneId: 'Asia/Tokyo', // far from UTC, so that a zone left out shows
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
  },
  projects: [
    { name: 'react18', testMatch: '*.spec.ts', use: { baseURL: `${preview}/` } },
    { name: 'react19', testMatch: '*.spec.ts', grep: /@both/, use: { baseURL: `${preview}/newest/` } },
    { name: 'screenshots', testMatch: 'screenshots.ts', use: { baseURL: `${preview}/`, timezoneId: 'Europe/Vienna' } },
  ],
});
