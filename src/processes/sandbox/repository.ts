/**
 * Lets git read a worktree's history inside the sandbox. Git's settings can hold tokens, and can name programs that git
 * would later run outside the sandbox. So the command sees only a harmless copy of the settings, and changes nothing
 * in `.git`.
 */
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { shellWord } from '../../contracts/text.ts';
import { findProgram, withoutRelativePath } from '../find-program.ts';
import { findRealPath, type Grant, readIfPresent, type UserEnv } from './grant.ts';

/** The parts of `.git` that hold the history. */
const HISTORY = ['HEAD', 'objects', 'refs', 'packed-refs', 'reftable', 'shallow', 'info', 'lfs/objects'];

/** The folder, in a checkout's git folder, that has a git folder for each filled submodule. Its name is the encoded path. */
export const SUBMODULES = 'submodules';

const HARMLESS_SETTING =
  /^(?:user\.(?:name|email)|init\.defaultbranch|core\.(?:repositoryformatversion|filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol)|extensions\.(?:objectformat|refstorage)|remote\..+\.url)$/;
const MAY_HOLD_TOKEN = /:\/\/[^\s/]+@|^\s*\[(?:http|credential|url|include)|token|passw|secret/im;

/** Returns the repository's `.git` folder, from the folder in which git keeps one of the repository's worktrees. */
export const findCommonFolder = (gitDir: string): string =>
  resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.trim() ?? '.');

export async function grantRepository(
  worktree: string,
  gitDir: string,
  env: UserEnv,
  hooksFolder?: string,
): Promise<Grant> {
  const common = findCommonFolder(gitDir);
  const git = async (...args: string[]): Promise<string[]> => {
    const options = { cwd: gitDir, env: withoutRelativePath(env), maxBuffer: Number.POSITIVE_INFINITY };
    const { stdout } = await promisify(execFile)(
      'git',
      [`--git-dir=${gitDir}`, '-c', 'core.fsmonitor=false', ...args],
      options,
    );
    return stdout.split('\0').filter(Boolean);
  };
  const [settings, index] = await Promise.all([
    git('config', '--list', '-z'),
    git('ls-files', '--stage', '-z'),
  ]);
  const harmless = settings.flatMap((setting) => formatIfHarmless(...setting.split('\n')));
  const submodules = index
    .filter((entry) => entry.startsWith('160000'))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
  const filled = existsSync(join(gitDir, SUBMODULES)) ? readdirSync(join(gitDir, SUBMODULES)) : [];
  const stores = filled.map((name) => findCommonFolder(join(gitDir, SUBMODULES, name)));
  // A build may write in a filled submodule. oncely finds the agent's edits there, and trusts no `.git` in it.
  const readOnly = [
    ...(hooksFolder ? [] : ['.git']),
    ...filled
      .map((name) => `${decodeURIComponent(name)}/.git`)
      .filter((path) => existsSync(join(worktree, path))),
    ...submodules.filter((path) => !filled.includes(encodeURIComponent(path))),
  ];
  const personal = harmless.filter((text) => /^\[(?:user|init)\]/.test(text));
  const config = join(common, 'config');
  const grant = {
    read: [
      gitDir,
      ...(hooksFolder ? [hooksFolder] : []),
      ...HISTORY.map((name) => join(common, name)),
      ...stores,
      ...[common, ...stores].flatMap(listAlternates),
    ],
    hide: [join(gitDir, 'config.worktree'), '/etc/gitconfig'],
    protect: readOnly.map((path) => join(worktree, path)),
    files: {
      '.gitconfig': [...personal, existsSync(join(common, 'lfs')) ? formatLfsFilter(env) : ''].join(''),
    },
    env: { GIT_CONFIG_NOSYSTEM: '1' },
  };
  // On macOS a file can only be shown or hidden as it is, and git fails if the repository's settings are hidden.
  if (process.platform === 'darwin')
    return MAY_HOLD_TOKEN.test(readIfPresent(config) ?? '')
      ? grant
      : { ...grant, read: [...grant.read, config] };
  // On Linux the rest of `.git` is an empty folder in memory. A set-up can install git hooks there, to no effect.
  const writeCopy = `[ -e ${shellWord(config)} ] || printf %s ${shellWord(harmless.join(''))} > ${shellWord(config)}`;
  return { ...grant, hide: [...grant.hide, common], script: [writeCopy] };
}

/** Lists the folders from which a repository borrows objects. */
const listAlternates = (repository: string): string[] =>
  (readIfPresent(join(repository, 'objects/info/alternates')) ?? '')
    .split('\n')
    .filter(Boolean)
    .map((path) => resolve(repository, 'objects', path));

/**
 * Without its filter, git would report each Git LFS file as changed. The filter stores what it reads, so it is given a
 * temporary folder in place of the repository's own.
 */
function formatLfsFilter(env: UserEnv): string {
  const program = findRealPath(findProgram('git-lfs', env) ?? '/nonexistent');
  if (!program) return '';
  const settings = `GIT_CONFIG_PARAMETERS="'lfs.storage=$TMPDIR/lfs' 'core.hooksPath=/dev/null'"`;
  return `[filter "lfs"]\n\tprocess = ${JSON.stringify(`${settings} ${shellWord(program)} filter-process`)}\n`;
}

function formatIfHarmless(key = '', value = 'true'): string[] {
  if (!HARMLESS_SETTING.test(key)) return [];
  const [section, ...middle] = key.split('.');
  const name = middle.pop();
  const header = middle.length > 0 ? `${section} ${JSON.stringify(middle.join('.'))}` : section;
  return [`[${header}]\n\t${name} = ${JSON.stringify(value.replace(/(?<=:\/\/)[^/]+@/, ''))}\n`];
}
