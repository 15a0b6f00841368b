import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { stopEngine } from '../../src/engine/control.ts';
import { homeAt } from '../../src/home/home.ts';
import { identify, isRunning } from '../../src/processes/identity.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { scratch } from './scratch.ts';
import { freshDatabase } from './store.ts';

export const ROOT = join(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'dist/bin/oncely.cjs');

/** The environment of a home whose worker obeys its crash.json. */
export const CRASH_POINTS = {
  NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import "${join(import.meta.dirname, 'crash-point.mjs')}"`,
};

const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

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

/** A home, a store and a working folder of its own. Its engine starts when needed, and is stopped after the test file. */
export function testHome(extraEnv = {}) {
  const root = join(scratch(), 'home');
  const cwd = scratch();
  const ONCELY_DATABASE_URL = extraEnv.ONCELY_DATABASE_URL ?? freshDatabase();
  const env = { ...process.env, ONCELY_HOME: root, ONCELY_DATABASE_URL, ...extraEnv };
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

    /** Only the environment can name a database, so code in this process uses that of one home at a time. */
    enter() {
      process.env.ONCELY_DATABASE_URL = ONCELY_DATABASE_URL;
    },

    /** The SDK in this process: much quicker than the CLI. It uses this process's environment, not `extraEnv`. */
    async sdk() {
      home.enter();
      const { connect } = await import('../../src/client/connect.ts');
      const oncely = await connect({ home: root, cwd });
      cleanUps.push(() => oncely.close());
      return oncely;
    },

    /** A plain Temporal client on the running engine, as the Web UI is one. */
    async temporal() {
      const { engine } = (await home.json(['up'])).value;
      const { Client, Connection } = await import('@temporalio/client');
      const connection = await Connection.connect({ address: engine.address, connectTimeout: '1 minute' });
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
