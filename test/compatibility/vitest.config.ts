import { defineConfig } from 'vitest/config';

// Vitest is only the runner here, so that the recorder shares the tests' set-up.
export default defineConfig({
  test: {
    include: ['test/compatibility/record.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/each-file.ts',
    testTimeout: 600_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
