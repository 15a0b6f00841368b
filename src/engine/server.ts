/** Chooses the program, the ports and the settings of the Temporal server that oncely runs on this machine. */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, realpath, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { OncelyError } from '../contracts/errors.ts';
import { SEARCH_ATTRIBUTES } from '../contracts/execution.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import { readRecord, replaceFile } from '../home/durable-file.ts';
import { ensureEngineKeys } from '../home/engine-keys.ts';
import type { Home } from '../home/home.ts';
import { isProgram } from '../processes/find-program.ts';
import { freePort } from './ports.ts';
import { type Notify, namedProgram, obtainProgram, readProgramVersion } from './program.ts';
import { engineFile, type ServerRecord } from './state.ts';

const DATABASE = 'temporal.db';

export const DYNAMIC_CONFIG = {
  // With the default polling rates, every step of a workflow takes 50 ms or more.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  'system.enableActivityEagerExecution': true,
  // By default no timer, and so no retry, fires sooner than a second after it is set.
  'history.timerProcessorMaxTimeShift': '50ms',
  // The server's clock stops while a laptop sleeps. With this setting it notices overdue timers within 5 seconds of
  // waking.
  'history.timerProcessorMaxPollInterval': '5s',
  // There is only one worker. With several partitions, a task could wait in a partition that the worker is not polling.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
};

export const readServerRecord = (home: Home): Promise<ServerRecord | undefined> =>
  readRecord(engineFile(home, 'server.json'));

/**
 * Saves the server's program and ports. The field `version` is filled in only after the server has started listening.
 * A record with a version therefore proves that Temporal's database was fully created.
 */
export const writeServerRecord = (home: Home, record: ServerRecord): Promise<void> =>
  replaceFile(engineFile(home, 'server.json'), JSON.stringify(record));

/**
 * Throws if Temporal's SQLite database is corrupt. A missing or half-created database passes, because the next start
 * creates a new one.
 */
export async function checkServerDatabase(home: Home): Promise<void> {
  const path = engineFile(home, DATABASE);
  if (!existsSync(path) || !(await readServerRecord(home))?.version) return;
  const damage = (await import('../store/sqlite.ts')).findDamage(path);
  if (!damage) return;
  throw new OncelyError(
    'engine',
    `Temporal's database ${path} is damaged (${damage}). Run \`oncely down\`, move the files ${DATABASE}* out of that folder, and run \`oncely up\`. Unfinished executions then continue from oncely's own database, and no effect is repeated. The Web UI loses its histories.`,
  );
}

/**
 * Returns true if a VACUUM is worthwhile. The free pages must make up more than a quarter of the database file, and
 * more than a megabyte.
 */
export function isWorthCompacting(home: Home): Promise<boolean> {
  return withDatabase(home, (database) => {
    const figure = (name: string): number => Number(database.pragma(name, { simple: true }));
    const free = figure('freelist_count');
    return 4 * free > figure('page_count') && free * figure('page_size') > 2 ** 20;
  });
}

/** Shrinks Temporal's database file. The server must be stopped. A failure, as on a full disk, is ignored. */
async function compact(home: Home): Promise<void> {
  try {
    if (await isWorthCompacting(home)) await withDatabase(home, (database) => database.exec('vacuum'));
  } catch {}
}

async function withDatabase<T>(home: Home, use: (database: Database) => T): Promise<T> {
  const { default: Sqlite } = await import('better-sqlite3');
  const database = new Sqlite(engineFile(home, DATABASE), { fileMustExist: true });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

/**
 * Chooses the Temporal program: the one in ONCELY_TEMPORAL_BIN, else the one that was used last time, else one that is
 * found or installed.
 */
export async function chooseProgram(home: Home, notify: Notify): Promise<string> {
  const last = await readServerRecord(home);
  return realpath(
    namedProgram() ?? (last && isProgram(last.program) ? last.program : await obtainProgram(notify)),
  );
}

/**
 * Prepares a server start: backs up the database if the program's version or the keys changed, and chooses the ports.
 * The server must be stopped.
 */
export async function prepareServer(home: Home, program: string, notify: Notify): Promise<ServerRecord> {
  const last = await readServerRecord(home);
  const version = await readProgramVersion(program);
  const keyId = (await ensureEngineKeys(home)).id;
  const hasDatabase = (): boolean => existsSync(engineFile(home, DATABASE));
  if (hasDatabase()) await prepareDatabase(home, last, { version, keyId }, notify);
  if (last && !hasDatabase()) await writeServerRecord(home, { ...last, version: '' });
  // With new keys the server gets a new port, so that a worker with other keys, or with none, cannot reach it. Users
  // of earlier releases know the server's former port as their address, so the gateway takes that port over.
  const gatewayPort = await freePort(last?.gatewayPort ?? last?.port);
  const port = await freePort(last?.keyId === keyId ? last.port : undefined, gatewayPort);
  const uiPort = await freePort(last?.uiPort, gatewayPort, port);
  const httpPort = await freePort(last?.httpPort, gatewayPort, port, uiPort);
  const httpHost = last?.httpHost ?? `${randomUUID()}.invalid`;
  return { program, version, keyId, port, gatewayPort, uiPort, httpPort, httpHost };
}

async function prepareDatabase(
  home: Home,
  last: ServerRecord | undefined,
  { version, keyId }: Pick<ServerRecord, 'version' | 'keyId'>,
  notify: Notify,
): Promise<void> {
  if (!last?.version) {
    // No version was recorded, so the server's first start was killed while it created the tables.
    await backUpDatabase(home, rename);
  } else if (last.keyId !== keyId) {
    // Either the keys were lost, or an earlier release left histories that every user of the machine could read. The
    // server gets a new database, and the worker restarts the unfinished executions from oncely's own.
    const folder = await backUpDatabase(home, rename);
    notify(`Temporal's histories are encrypted under a new key. The earlier ones were moved to ${folder}`);
  } else if (last.version !== version) {
    // Temporal does not promise that one version can read another's database.
    const folder = await backUpDatabase(home, copyFile);
    notify(
      `The Temporal program changed from "${last.version}" to "${version}". Its database is backed up in ${folder}`,
    );
  } else await compact(home);
}

/** Copies or moves the database and the server's record into a new folder, and returns that folder. */
async function backUpDatabase(
  home: Home,
  transfer: (from: string, to: string) => Promise<void>,
): Promise<string> {
  const folder = engineFile(home, `backup-${new Date().toISOString().replace(/[-:.]/g, '')}`);
  await mkdir(folder);
  for (const name of await readdir(home.engine)) {
    if (name.startsWith(DATABASE) || name === 'server.json')
      await transfer(engineFile(home, name), join(folder, name));
  }
  return folder;
}

export function serverCommand(home: Home, record: ServerRecord): string[] {
  const { program, port, httpPort = 0, httpHost, metricsPort = 0, webUiPort } = record;
  const config = { ...DYNAMIC_CONFIG, 'frontend.httpAllowedHosts': [httpHost] };
  return [
    ...[program, 'server', 'start-dev', '--ip', LOOPBACK],
    ...['--port', port, '--http-port', httpPort, '--metrics-port', metricsPort].map(String),
    ...(webUiPort ? ['--ui-port', String(webUiPort)] : ['--headless']),
    ...['--db-filename', engineFile(home, DATABASE), '--log-format', 'json', '--log-level', 'warn'],
    ...['journal_mode=WAL', 'synchronous=FULL'].flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...Object.values(SEARCH_ATTRIBUTES).flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    ...Object.entries(config).flatMap(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
}
