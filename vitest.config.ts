import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.ts';

const shared = {
  // Tests wait on conditions. These limits only end a test that hangs.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 90_000, interval: 50 } },
};

const tests = (...names: string[]): string[] => names.map((name) => `test/${name}.test.ts`);

const ALL = tests('**/*');
const TEAM = tests('team/*');

/** What `npm test` runs on PostgreSQL too. */
const ON_BOTH = tests(
  'store/{once,staged,migrations,transactions}',
  'filing/{once,audit-log}',
  'reminders/channels',
  'trackers/github',
);

/** These use no store, or are about a home's SQLite file, or run where no other process's port can be reached. */
const NEVER_ON_POSTGRES = tests(
  'sources/*',
  'agents/{codex,init}',
  'compatibility/releases',
  'engine/upkeep',
);

const sqlite = { test: { ...shared, name: 'sqlite', include: ALL, exclude: TEAM } };

const postgres = (include: string[]) => ({
  test: {
    ...shared,
    name: 'postgres',
    include,
    provide: { everything: include === ALL },
    exclude: NEVER_ON_POSTGRES,
    globalSetup: 'test/support/postgres-setup.ts',
    setupFiles: 'test/support/needs-postgres.ts',
  },
});

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: ['test/support/global-setup.ts', 'test/support/quick-starts.ts'],
    // A crash test spends about half of its time waiting for a timeout or a lease.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
    projects: mode === 'postgres' ? [postgres(ALL)] : [sqlite, postgres([...ON_BOTH, ...TEAM])],
  },
}));
