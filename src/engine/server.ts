/** Chooses the program, the ports and the settings of a home's embedded Temporal server. */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, realpath, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { OncelyError } from '../contracts/errors.ts';
import { SEARCH_ATTRIBUTES } from '../contracts/execution.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import { readRecord, replaceFile } from '../home/durable-file.ts';
import type { Home } from '../home/home.ts';
import { isProgram } from '../processes/find-program.ts';
import { freePort } from './ports.ts';
import { type Notify, namedProgram, obtainProgram, versionOf } from './program.ts';
import { engineFile, type ServerRecord } from './state.ts';

const DATABASE = 'temporal.db';

export const DYNAMIC_CONFIG = {
  // The defaults hold every step of a workflow to 50 ms or more.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  'system.enableActivityEagerExecution': true,
  // By default no timer, and so no retry, fires sooner than a second after it is set.
  'history.timerProcessorMaxTimeShift': '50ms',
  // The server's waits do not count a laptop's sleep. This bounds how late it looks at its timers after one.
  'history.timerProcessorMaxPollInterval': '5s',
  // One worker serves the queue, and with several partitions a task may wait where nobody polls.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
};

export const readServerRecord = (home: Home): Promise<ServerRecord | undefined> =>
  readRecord(engineFile(home, 'server.json'));

/** It has a version only once a server has listened: then its database is known to be whole. */
export const writeServerRecord = (home: Home, record: ServerRecord): Promise<void> =>
  replaceFile(engineFile(home, 'server.json'), JSON.stringify(record));

/** A missing database is no damage, nor is one that a first start has not finished: both are made anew. */
export async function checkServerDatabase(home: Home): Promise<void> {
  const path = engineFile(home, DATABASE);
  if (!existsSync(path) || !(await readServerRecord(home))?.version) return;
  const damage = (await import('../store/sqlite.ts')).findDamage(path);
  if (!damage) return;
  throw new OncelyError(
    'engine',
    `Temporal's database ${path} is damaged (${damage}). Run \`oncely down\`, move the files ${DATABASE}* out of that folder, and run \`oncely up\`. What was in flight goes on from the store, and no effect is repeated. The Web UI loses its histories.`,
  );
}

/** Whether a quarter of the database, and at least a megabyte, is freed space, which SQLite reuses but keeps. */
export function isWorthCompacting(home: Home): Promise<boolean> {
  return withDatabase(home, (database) => {
    const figure = (name: string): number => Number(database.pragma(name, { simple: true }));
    const free = figure('freelist_count');
    return 4 * free > figure('page_count') && free * figure('page_size') > 2 ** 20;
  });
}

/** No server may be running. A database that cannot be compacted, as on a full disk, is left as it is. */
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

/** The program that wrote the home's database, unless it is gone or the user names another. */
export async function chooseProgram(home: Home, notify: Notify): Promise<string> {
  const last = await readServerRecord(home);
  return realpath(
    namedProgram() ?? (last && isProgram(last.program) ? last.program : await obtainProgram(notify)),
  );
}

/** Makes the database ready for `program`. No server may be running. */
export async function prepareServer(home: Home, program: string, notify: Notify): Promise<ServerRecord> {
  const last = await readServerRecord(home);
  const version = await versionOf(program);
  if (!existsSync(engineFile(home, DATABASE))) {
    if (last) await writeServerRecord(home, { ...last, version: '' });
  } else if (last?.version !== version) {
    // Temporal promises no migration. Without a version on record, a start was killed while it made the tables.
    const folder = engineFile(home, `backup-${new Date().toISOString().replace(/[-:.]/g, '')}`);
    await mkdir(folder);
    for (const name of await readdir(home.engine)) {
      if (!name.startsWith(DATABASE) && name !== 'server.json') continue;
      await (last?.version ? copyFile : rename)(engineFile(home, name), join(folder, name));
    }
    if (last?.version)
      notify(
        `The Temporal program changed from "${last.version}" to "${version}". Its database is backed up in ${folder}`,
      );
  } else await compact(home);
  const port = await freePort(last?.port);
  const uiPort = await freePort(last?.uiPort, port);
  const httpPort = await freePort(last?.httpPort, port, uiPort);
  return { program, version, port, uiPort, httpPort, httpHost: last?.httpHost ?? `${randomUUID()}.invalid` };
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
