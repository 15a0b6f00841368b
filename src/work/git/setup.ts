/**
 * Prepares a new worktree: it copies in the untracked files that the user lists, and guesses the command that installs
 * dependencies.
 */
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, realpath, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import type { Store } from '../../store/store.ts';
import { readEnvironments, type StoredWork } from '../record.ts';
import { createGit, splitPaths } from './git.ts';

/**
 * The install command for each lockfile, grouped by language. In each group, the first lockfile that exists decides.
 * npm's lockfile comes late, since repositories that switched to pnpm or Yarn often leave it behind.
 */
const INSTALLS: Record<string, string>[] = [
  {
    'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
    'yarn.lock': 'yarn install --frozen-lockfile',
    'bun.lock': 'bun install --frozen-lockfile',
    'bun.lockb': 'bun install --frozen-lockfile',
    'package-lock.json': 'npm ci',
    'npm-shrinkwrap.json': 'npm ci',
    'package.json': 'npm install --no-package-lock',
  },
  { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install', 'Pipfile.lock': 'pipenv sync --dev' },
  { 'Gemfile.lock': 'bundle install' },
  { 'composer.lock': 'composer install' },
  { 'Cargo.lock': 'cargo fetch --locked' },
  { 'go.sum': 'go mod download' },
  { 'mix.lock': 'mix deps.get' },
];

export const isLockfile = (path: string): boolean =>
  INSTALLS.some((installs) => Object.hasOwn(installs, basename(path)));

export async function guessSetup(folder: string): Promise<string | undefined> {
  const manifest = await readFile(join(folder, 'package.json'), 'utf8').catch(() => '');
  const has = (name: string): boolean =>
    name === 'package.json'
      ? /"(?:devD|d)ependencies"\s*:\s*\{\s*"/.test(manifest)
      : existsSync(join(folder, name));
  const lines = INSTALLS.flatMap(
    (installs) => Object.entries(installs).find(([name]) => has(name))?.[1] ?? [],
  );
  return lines.join(' && ') || undefined;
}

/** Copies the untracked files of the user's checkout that match its `.worktreeinclude`, and gives their paths. */
export async function copyIncluded(store: Store, { execution, request }: StoredWork): Promise<string[]> {
  const list = join(request.repository, '.worktreeinclude');
  if (!existsSync(list)) return [];
  const git = createGit(request.repository, (await readEnvironments(store, execution.id)).plain);
  const root = (await realpath(request.worktree)) + sep;
  const copied: string[] = [];
  for (const path of splitPaths(
    await git('ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`),
  )) {
    const [from, to] = [join(request.repository, path), join(root, path)];
    if (!(await stat(from).catch(() => undefined))?.isFile()) continue;
    await mkdir(dirname(to), { recursive: true });
    // A file is skipped if a symlink in the worktree would lead its copy out of the worktree.
    if (!((await realpath(dirname(to))) + sep).startsWith(root)) continue;
    await rm(to, { force: true });
    await copyFile(from, to);
    copied.push(path);
  }
  return copied;
}
