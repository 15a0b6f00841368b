import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, cpSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { freePort } from '../../src/engine/ports.ts';
import { condaProgram } from './conda-program.ts';

const NOBODY = 65534;
const DEBIAN = '/usr/lib/postgresql';

/** The folder of PostgreSQL's programs: Debian's, which are not on PATH, or else conda-forge's. */
async function findPostgres() {
  const debian =
    existsSync(DEBIAN) &&
    readdirSync(DEBIAN)
      .map((version) => join(DEBIAN, version, 'bin', 'initdb'))
      .findLast(existsSync);
  const initdb = debian || (await condaProgram('initdb', 'postgresql'));
  return initdb && dirname(realpathSync(initdb));
}

/** A real PostgreSQL on loopback, or undefined where it cannot be had. `settings` are as in `fsync=off`. */
export async function startPostgres(settings = []) {
  let bin = await findPostgres();
  if (!bin) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'oncely-postgres-'));
  // PostgreSQL refuses to run as root, and another user cannot read root's cache.
  const root = process.getuid() === 0;
  if (root && bin.startsWith(homedir())) {
    cpSync(dirname(bin), join(folder, 'env'), { recursive: true, verbatimSymlinks: true });
    bin = join(folder, 'env/bin');
  }
  if (root) chownSync(folder, NOBODY, NOBODY);
  const options = {
    cwd: folder,
    env: { LC_ALL: 'C' },
    stdio: 'ignore',
    ...(root && { uid: NOBODY, gid: NOBODY }),
  };
  const port = await freePort();
  execFileSync(
    join(bin, 'initdb'),
    ['-D', 'data', '-U', 'test', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
    options,
  );
  const server = spawn(
    join(bin, 'postgres'),
    [
      '-D',
      'data',
      '-h',
      '127.0.0.1',
      '-p',
      String(port),
      '-k',
      '',
      ...settings.flatMap((one) => ['-c', one]),
    ],
    options,
  );
  const url = `postgres://test@127.0.0.1:${port}`;
  while (!(await newDatabase(url).catch(() => undefined))) {
    if (server.exitCode !== null) throw new Error(`PostgreSQL ended with status ${server.exitCode}.`);
    await sleep(50);
  }
  return {
    url,
    bin,
    async stop() {
      if (server.kill('SIGQUIT')) await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function newDatabase(server) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const client = new pg.Client(`${server}/postgres`);
  await client.connect();
  await client.query(`create database ${name}`).finally(() => client.end());
  return `${server}/${name}`;
}
