/**
 * Starts and stops the process that serves oncely's web page (`oncely open`). A browser needs a secret, the access
 * key, to use the page. The page counts as "in use" while the file with that key exists.
 */

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import { readRecord, replaceFile } from '../home/durable-file.ts';
import type { Caller, Home } from '../home/home.ts';
import { builtFile, installedBuild } from '../home/installation.ts';
import { withLock } from '../home/lock.ts';
import { type Identity, identify, isRunning } from '../processes/identity.ts';
import { stopProcess } from '../processes/signal.ts';
import { logFile, spawnLogged } from './log-files.ts';
import { freePort } from './ports.ts';
import { engineFile } from './state.ts';

interface PageRecord {
  port: number;
  /** The folder in which the page's server looks for `oncely.json` and the git remote. */
  cwd: string;
  /** A hash of the oncely build, the working folder and the environment that the process was started with. */
  setup: string;
  process?: Identity;
}

const GRACE_MS = 2000;

const readPage = (home: Home): Promise<PageRecord | undefined> => readRecord(engineFile(home, 'page.json'));
const withPageLock = <T>(home: Home, work: () => Promise<T>): Promise<T> =>
  withLock(engineFile(home, 'page.lock'), work);

/**
 * Starts the page's server if needed, and returns its port and access key. A server that was started with another
 * folder or environment is replaced. The port and the key are kept, so open browser tabs keep working.
 */
export function ensurePage(caller: Caller): Promise<{ port: number; key: string }> {
  const { home } = caller;
  return withPageLock(home, async () => {
    const last = await readPage(home);
    const serves = last?.setup === hashSetup(caller) && isRunning(last.process) && isInUse(home);
    const { port } = serves ? last : await startPage(caller, last);
    return { port, key: await readFile(home.pageKey, 'utf8') };
  });
}

/**
 * Restarts the page's server if the page is in use but the server is down, such as after a crash or an upgrade. The
 * background process in `keeper.ts` calls this every second.
 */
export async function revivePage(home: Home): Promise<void> {
  if (!isInUse(home) || (await pagePort(home))) return;
  await withPageLock(home, async () => {
    const last = await readPage(home);
    if (last && !isRunning(last.process) && isInUse(home))
      await startPage({ home, cwd: existsSync(last.cwd) ? last.cwd : '/', env: process.env }, last);
  });
}

export async function stopPage(home: Home): Promise<boolean> {
  if (!existsSync(engineFile(home, 'page.lock'))) return false;
  return withPageLock(home, async () => stopProcess((await readPage(home))?.process, GRACE_MS));
}

/** Returns the port of the page's server, or undefined if it is not running. */
export async function pagePort(home: Home): Promise<number | undefined> {
  const last = await readPage(home);
  return last && isRunning(last.process) ? last.port : undefined;
}

const isInUse = (home: Home): boolean => existsSync(home.pageKey);
const hashSetup = ({ cwd, env }: Caller): string => digest(installedBuild().id, cwd, env);

async function startPage(caller: Caller, last: PageRecord | undefined): Promise<PageRecord> {
  const { home, cwd, env } = caller;
  await stopProcess(last?.process, GRACE_MS);
  const port = await freePort(last?.port);
  // A new port gets a new access key. Another program may have taken the old port, and open tabs may have sent the old
  // key to that program.
  if (port !== last?.port || !isInUse(home))
    await replaceFile(home.pageKey, randomBytes(32).toString('base64url'));

  const command = [process.execPath, builtFile('bin/page.js'), String(port), cwd];
  const pageEnv = { ...env, ONCELY_HOME: home.root };
  const { child, lastMessage } = spawnLogged(home, 'page', command, ['pipe', 'pipe', 'log'], pageEnv);
  const record = { port, cwd, setup: hashSetup(caller), process: identify(child.pid ?? 0) };
  const listens = Promise.race([
    once(child.stdout as NodeJS.ReadableStream, 'data').then(() => true),
    once(child, 'exit').then(() => false),
  ]);
  child.stdin?.on('error', () => {});
  // The server starts listening only when it gets this line on stdin, so it never runs without its PID being recorded.
  await replaceFile(engineFile(home, 'page.json'), JSON.stringify(record)).then(
    () => child.stdin?.end('\n'),
    () => child.stdin?.end(),
  );
  if (!(await listens))
    throw new OncelyError('engine', `The page did not start: ${lastMessage()}\nSee ${logFile(home, 'page')}`);
  child.stdout?.destroy();
  child.unref();
  return record;
}
