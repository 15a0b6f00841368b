import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject } from 'vitest';
import { shellWord } from '../../src/contracts/text.ts';
import { stopEngine } from '../../src/engine/control.ts';
import { homeAt } from '../../src/home/home.ts';
import { identify, isRunning } from '../../src/processes/identity.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { cleanUps } from './clean-ups.ts';
import { scratch } from './scratch.ts';
import { freshDatabase } from './store.ts';

export const ROOT = join(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'dist/bin/oncely.cjs');

/** The environment of a home whose worker obeys its crash.json. */
export const CRASH_POINTS = {
  NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import "${join(import.meta.dirname, 'crash-point.mjs')}"`,
};

/** Starts a process that is killed after the test file. `ended` gives its status and output. An `input` of null leaves stdin open. */
export function startProcess(args, { input, ...options } = {}) {
  const child = spawn(args[0], args.slice(1), options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  cleanUps.push(() => child.kill('SIGKILL'));
  const ended = new Promise((resolve) =>
    child.on('close', (status, signal) => resolve({ status, signal, ...output })),
  );
  return { child, output, ended };
}

/** A home on the shared Temporal server, in a namespace of its own. Where no server is shared, it has its own. */
export function testHome(extraEnv = {}) {
  // So that a quick test cannot start an engine unnoticed.
  if (/(?<!\.server)\.test\.ts$/.test(expect.getState().testPath))
    return homeWith({ ONCELY_TEMPORAL_BIN: '/no-server-in-quick-tests' }, extraEnv);
  const { address, http, claims, namespaces } = inject('temporal') ?? {};
  if (!address) return homeWith({}, extraEnv);
  const namespace = namespaces.find((name) => mkdirSync(join(claims, name), { recursive: true }));
  if (!namespace) throw new Error('The shared server has no namespace left. Raise their number.');
  return homeWith(
    { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace, ONCELY_TEMPORAL_HTTP_URL: http },
    extraEnv,
  );
}

/**
 * A home with an embedded server, for tests that kill it or look at it. The timeouts say how long a dead worker's
 * activities and workflow tasks go unnoticed, and how often the worker reconciles.
 */
export function homeWithEngine(
  extraEnv = {},
  { heartbeatMs = 2500, workflowTaskMs = 4000, reconcileMs = '' } = {},
) {
  const program = join(scratch(), 'temporal');
  const timeout = `--dynamic-config-value 'history.defaultWorkflowTaskTimeout="${workflowTaskMs}ms"'`;
  const real = shellWord(TEMPORAL);
  writeFileSync(
    program,
    `#!/bin/sh\n[ "$1" = server ] || exec ${real} "$@"\nexec ${real} "$@" ${timeout}\n`,
    { mode: 0o755 },
  );
  const engine = {
    ONCELY_TEMPORAL_BIN: program,
    ONCELY_TEST_HEARTBEAT_MS: String(heartbeatMs),
    ONCELY_RECONCILE_MS: String(reconcileMs),
  };
  return homeWith(engine, extraEnv);
}

const TEMPORAL = process.env.ONCELY_TEMPORAL_BIN;
const NO_ENGINE = {
  TEMPORAL_ADDRESS: '',
  TEMPORAL_NAMESPACE: '',
  ONCELY_TEMPORAL_HTTP_URL: '',
  ONCELY_TEMPORAL_BIN: TEMPORAL,
  ONCELY_TEST_HEARTBEAT_MS: '',
  ONCELY_RECONCILE_MS: '',
};

/** A home, a store and a working folder. Its background processes start when needed, and are stopped after the test file. */
function homeWith(engine, extraEnv) {
  const root = join(scratch(), 'home');
  const cwd = scratch();
  const chosen = {
    ...NO_ENGINE,
    ...engine,
    ONCELY_DATABASE_URL: extraEnv.ONCELY_DATABASE_URL ?? freshDatabase(),
  };
  const env = { ...process.env, ONCELY_HOME: root, ...chosen, ...extraEnv };
  for (const name of Object.keys(NO_ENGINE)) if (!env[name]) delete env[name];
  cleanUps.push(() => stopEngine(homeAt(root)));

  // The worker may read it at any moment.
  function publish(name, value) {
    mkdirSync(root, { recursive: true });
    writeFileSync(join(root, 'draft.json'), JSON.stringify(value));
    renameSync(join(root, 'draft.json'), join(root, name));
  }

  const home = {
    root,
    cwd,
    env,

    /** Starts the real CLI. Options: `input`, `env`, `cwd`. */
    start: (args, options = {}) =>
      startProcess([process.execPath, BIN, ...args], { cwd, ...options, env: { ...env, ...options.env } }),
    run: (args, options) => home.start(args, options).ended,

    /** Runs the CLI with --json. Gives `status`, `stderr` and the parsed `value`. */
    async json(args, options) {
      const result = await home.run(['--json', ...args], options);
      expect(result.stdout, result.stderr).not.toBe('');
      return { ...result, value: JSON.parse(result.stdout) };
    },

    /** Only the environment can name a database and a server, so code in this process uses those of one home at a time. */
    enter() {
      for (const [name, value] of Object.entries(chosen)) {
        if (value) process.env[name] = value;
        else delete process.env[name];
      }
    },

    /** The SDK in this process: much quicker than the CLI. It uses this process's environment, not `extraEnv`. */
    async sdk() {
      home.enter();
      const { connect } = await import('../../src/client/connect.ts');
      const oncely = await connect({ home: root, cwd });
      cleanUps.push(() => oncely.close());
      home.client = oncely;
      return oncely;
    },

    /** A plain Temporal client on the running engine, as the Web UI is one. It also has the home's `taskQueue`, and the `settings` of its connection. */
    async temporal() {
      const { engine } = home.client ? await home.client.up() : (await home.json(['up'])).value;
      const { Client, Connection } = await import('@temporalio/client');
      const connection = await Connection.connect({
        address: engine.address,
        metadata: engine.metadata,
        connectTimeout: '1 minute',
      });
      cleanUps.push(() => connection.close());
      return Object.assign(new Client({ connection, namespace: engine.namespace }), {
        taskQueue: engine.taskQueue,
        settings: { address: engine.address, metadata: engine.metadata },
      });
    },

    /** A Temporal client on the embedded server's own port, with none of the home's keys. The engine must be running. */
    async keylessTemporal() {
      const { Client, Connection } = await import('@temporalio/client');
      const connection = await Connection.connect({
        address: `127.0.0.1:${home.processes().orders.server.port}`,
      });
      cleanUps.push(() => connection.close());
      return new Client({ connection });
    },

    /** Writes a file in the working folder, and gives its path. */
    write(name, content) {
      const path = join(cwd, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },

    configure: (settings) => publish('config.json', settings),

    /** With CRASH_POINTS, orders a kill. Gives a function that says whether it has come. */
    crash(orders) {
      publish('crash.json', orders);
      return () => !existsSync(join(root, 'crash.json'));
    },

    /** The identities of `keeper`, `server` and `worker`. */
    processes: () => JSON.parse(readFileSync(join(root, 'engine/state.json'), 'utf8')),

    /** `kill -9` for some of keeper, server and worker. */
    async kill(...roles) {
      const processes = home.processes();
      await Promise.all(roles.map((role) => sendSignal(processes[role], 'SIGKILL')));
      await expect.poll(() => roles.some((role) => isRunning(processes[role]))).toBe(false);
    },
  };
  return home;
}

export const isAlive = (pid) => identify(pid) !== undefined;

export function auditLines(path) {
  const text = readFileSync(path, 'utf8');
  expect(text.endsWith('\n')).toBe(true);
  return text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}
