import { defineConfig } from '@playwright/test';

export default defineConfig({
  // Generous, so that a loaded machine fails nothing. No test measures time.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  workers: 1,
  reporter: 'list',
  outputDir: '../../target/browser-tests',
  use: {
    locale: 'en-US',
    viewport: { width: 1360, height: 860 },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: ['--disable-quic'],
      ignoreDefaultArgs: ['--hide-scrollbars'],
    },
  },
});
