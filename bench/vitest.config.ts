import { defineConfig } from 'vitest/config';

// Node.js reads these certificates at every start. That can triple its start-up, and so flatter a ratio to it.
delete process.env.NODE_EXTRA_CA_CERTS;

// Vitest is only the runner here, so that benchmarks share the tests' set-up. No timing is asserted.
export default defineConfig({
  test: {
    include: ['bench/*.ts'],
    exclude: ['bench/vitest.config.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/each-file.ts',
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 900_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 300_000, interval: 20 } },
  },
});
