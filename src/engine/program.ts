/** Finds the `temporal` program, or installs the pinned version into the user's cache folder. */
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFile, mkdir, mkdtemp, realpath, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { formatBytes } from '../contracts/limits.ts';
import { CACHE_FOLDER } from '../home/home.ts';
import { withLock } from '../home/lock.ts';
import { findProgram, isProgram } from '../processes/find-program.ts';

const run = promisify(execFile);

export const PINNED_VERSION = '1.7.0';
/**
 * The SHA-256 of the pinned version's archive for each platform. The checksums are kept in this file, so that a
 * compromised server or mirror cannot supply false ones.
 */
const CHECKSUMS: Record<string, string> = {
  linux_amd64: '8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
  linux_arm64: 'f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
  darwin_amd64: 'a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
  darwin_arm64: '88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
};
const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
const RELEASE = `https://github.com/temporalio/cli/releases/download/v${PINNED_VERSION}`;
/** If a download receives no data for this long, it is aborted and conda-forge is tried instead. */
const SILENCE_MS = 8000;
const CONDA_MS = 600_000;

export type Notify = (message: string) => void;

export interface Places {
  env: NodeJS.ProcessEnv;
  cache: string;
  release: string;
  /** The SHA-256 that the downloaded archive must have. Default: the pinned one for this platform. */
  checksum?: string;
}

const usual = (): Places => ({
  env: process.env,
  cache: CACHE_FOLDER,
  release: process.env.ONCELY_TEMPORAL_MIRROR || RELEASE,
});
const cached = (cache: string): string => join(cache, `temporal-${PINNED_VERSION}`, 'temporal');

/**
 * Returns the program that ONCELY_TEMPORAL_BIN names, if the variable is set. It throws if there is no such program.
 */
export function namedProgram(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const named = env.ONCELY_TEMPORAL_BIN;
  if (!named) return undefined;
  const path = named.includes('/') ? resolve(named) : findProgram(named, env);
  if (path && isProgram(path)) return path;
  throw new OncelyError(
    'engine',
    `ONCELY_TEMPORAL_BIN names ${named}, which is not a program. Correct it or unset it.`,
  );
}

export function installedProgram({ env, cache }: Places = usual()): string | undefined {
  return namedProgram(env) ?? findProgram('temporal', env) ?? [cached(cache)].find(isProgram);
}

export async function obtainProgram(notify: Notify, places: Places = usual()): Promise<string> {
  const installed = installedProgram(places);
  if (installed) return installed;
  const target = cached(places.cache);
  await mkdir(dirname(target), { recursive: true });
  return withLock(`${target}.lock`, async () => {
    const failures: string[] = [];
    for (const [name, install] of Object.entries({
      'the official download': download,
      'conda-forge': fromConda,
    })) {
      if (isProgram(target)) break;
      const folder = await mkdtemp(`${target}-`);
      try {
        notify(`Getting Temporal ${PINNED_VERSION} from ${name}`);
        const program = await install(folder, places, notify);
        await readProgramVersion(program);
        await rename(program, target);
      } catch (error) {
        failures.push(
          `  ${name}: ${messageOf((error as Error).cause ?? error)
            .trim()
            .split('\n')
            .at(-1)}`,
        );
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    }
    if (isProgram(target)) return target;
    throw new OncelyError(
      'engine',
      `oncely needs the Temporal program, and could not get it:\n${failures.join('\n')}\n` +
        'Install it with `brew install temporal` or from https://docs.temporal.io/cli, and put it on PATH or name it in ONCELY_TEMPORAL_BIN.',
    );
  });
}

/**
 * Returns the whole output of `temporal --version`, not just the CLI's version number. That number alone cannot tell
 * versions apart, because conda-forge's build reports it as 0.0.0-DEV.
 */
export async function readProgramVersion(program: string): Promise<string> {
  try {
    return (await run(program, ['--version'], { timeout: 60_000 })).stdout.trim();
  } catch (cause) {
    throw new OncelyError('engine', `${program} does not run as the Temporal program: ${messageOf(cause)}`);
  }
}

async function download(
  folder: string,
  { release, checksum = CHECKSUMS[PLATFORM] }: Places,
  notify: Notify,
): Promise<string> {
  if (!checksum) throw new Error(`there is no official archive for ${PLATFORM}`);
  const name = `temporal_cli_${PINNED_VERSION}_${PLATFORM}.tar.gz`;
  const archive = join(folder, name);
  const [{ fetch }, { newDispatcher }] = await Promise.all([import('undici'), import('../home/proxy.ts')]);
  const dispatcher = newDispatcher(new URL(release));
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error('no answer')), SILENCE_MS);
  try {
    const response = await fetch(`${release}/${name}`, { signal: stalled.signal, dispatcher });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const hash = createHash('sha256');
    let [size, told] = [0, 0];
    for await (const chunk of response.body ?? []) {
      timer.refresh();
      hash.update(chunk);
      size += chunk.length;
      await appendFile(archive, chunk);
      if (Date.now() - told <= 2000) continue;
      told = Date.now();
      notify(`Downloading Temporal ${PINNED_VERSION}: ${formatBytes(size)}`);
    }
    if (hash.digest('hex') !== checksum) throw new Error('its checksum is wrong');
  } finally {
    clearTimeout(timer);
    await dispatcher.destroy();
  }
  const { extract } = await import('tar');
  await extract({ file: archive, cwd: folder, preserveOwner: false }, ['temporal']);
  return join(folder, 'temporal');
}

async function fromConda(folder: string, { env }: Places): Promise<string> {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, env)).find(Boolean);
  if (!conda) throw new Error('micromamba, mamba and conda are not on PATH');
  const prefix = join(folder, 'env');
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...channel];
  await run(conda, [...args, `temporalio-cli=${PINNED_VERSION}`], { env, timeout: CONDA_MS });
  // The binary is self-contained, so it can be moved out of the conda environment.
  return realpath(join(prefix, 'bin', 'temporal'));
}
