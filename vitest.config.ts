import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.ts';

const tests = (...names: string[]): string[] => names.map((name) => `test/${name}.test.ts`);

const ALL = tests('**/*');
/** A test file that needs Temporal, Gitea or a browser says so in its name. */
const WITH_SERVERS = tests('**/*.server');
const TEAM = tests('team/*');

/** What `npm test` runs on PostgreSQL too. */
const ON_BOTH = tests(
  'store/{once,staged,migrations,transactions}',
  'filing/{once,audit-log}.server',
  'reminders/{channels,pruning}',
  'trackers/github',
);

/** These use no store, or are about a home's SQLite file, or run where no other process's port can be reached. */
const NEVER_ON_POSTGRES = tests(
  'sources/*',
  'agents/{codex.server,init}',
  'compatibility/*',
  'engine/upkeep.server',
);

const project = (name: string, settings: object) => ({
  test: {
    name,
    // Tests wait on conditions. These limits only end a test that hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 50 } },
    ...settings,
  },
});

const quick = project('quick', {
  include: ALL,
  exclude: WITH_SERVERS,
  // So that a quick test cannot start an engine unnoticed.
  env: { ONCELY_TEMPORAL_BIN: '/no-server-in-quick-tests' },
});

const sqlite = project('sqlite', { include: WITH_SERVERS, exclude: TEAM });

const postgres = (include: string[]) =>
  project('postgres', {
    include,
    provide: { everything: include === ALL },
    exclude: NEVER_ON_POSTGRES,
    globalSetup: 'test/support/postgres-setup.ts',
    setupFiles: 'test/support/needs-postgres.ts',
  });

const PROJECTS = {
  quick: [quick],
  postgres: [postgres(ALL)],
  test: [quick, sqlite, postgres([...ON_BOTH, ...TEAM])],
};

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: mode === 'quick' ? [] : ['test/support/global-setup.ts', 'test/support/quick-starts.ts'],
    // A crash test spends about half of its time waiting for a timeout or a lease.
    maxWorkers: mode === 'quick' ? undefined : 4,
    sequence: { sequencer: LongestFirst },
    projects: PROJECTS[mode],
  },
}));
