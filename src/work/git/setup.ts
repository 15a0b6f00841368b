/**
 * Prepares a new worktree: it copies in the untracked files that the user lists, and guesses the command that installs
 * dependencies.
 */
import { existsSync, statSync } from 'node:fs';
import { copyFile, mkdir, readFile, realpath, rm } from 'node:fs/promises';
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

/** The files that list dependencies for tools whose install command oncely does not guess. */
const MANIFEST =
  /^(?:(?:.*-)?requirements.*\.txt|pyproject\.toml|setup\.py|Pipfile|go\.mod|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pom\.xml|build\.gradle(?:\.kts)?|pnpm-workspace\.yaml)$/;

/** Tells whether a change to this file calls for a new set-up. */
export const isLockfile = (path: string): boolean =>
  MANIFEST.test(basename(path)) || INSTALLS.some((installs) => Object.hasOwn(installs, basename(path)));

/**
 * Guesses the set-up for `folder`, which is relative to the checkout at `root`. In a monorepo, the lockfile is often in
 * a folder above, and the install must run there.
 */
export async function guessSetup(root: string, folder = ''): Promise<string | undefined> {
  const names = folder.split('/').filter(Boolean);
  const places = Array.from({ length: names.length + 1 }, (_, up) =>
    join(root, ...names.slice(0, names.length - up)),
  );
  const manifests = await Promise.all(
    places.map((place) => readFile(join(place, 'package.json'), 'utf8').catch(() => '')),
  );
  const lines = INSTALLS.flatMap((installs) => {
    const found = places.flatMap((place, up) =>
      Object.entries(installs).flatMap(([name, line]) => {
        const isLocked = name !== 'package.json';
        const fits = isLocked
          ? existsSync(join(place, name))
          : /"(?:devD|d)ependencies"\s*:\s*\{\s*"/.test(manifests[up] ?? '');
        return fits
          ? { isLocked, line: up > 0 ? `(cd ${Array(up).fill('..').join('/')} && ${line})` : line }
          : [];
      }),
    );
    return (found.find(({ isLocked }) => isLocked) ?? found[0])?.line ?? [];
  });
  return lines.join(' && ') || undefined;
}

/** Lists the untracked files of the user's checkout that match its `.worktreeinclude`. */
export async function listIncluded(store: Store, { execution, request }: StoredWork): Promise<string[]> {
  const list = join(request.repository, '.worktreeinclude');
  if (!existsSync(list)) return [];
  const git = createGit(request.repository, (await readEnvironments(store, execution.id)).plain);
  const paths = splitPaths(await git('ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`));
  return paths.filter((path) =>
    statSync(join(request.repository, path), { throwIfNoEntry: false })?.isFile(),
  );
}

/** Copies the files that `.worktreeinclude` lists into the checkout at `into`, and gives their paths. */
export async function copyIncluded(store: Store, work: StoredWork, into: string): Promise<string[]> {
  const root = (await realpath(into)) + sep;
  const copied: string[] = [];
  for (const path of await listIncluded(store, work)) {
    const to = join(root, path);
    await mkdir(dirname(to), { recursive: true });
    // A file is skipped if a symlink in the checkout would lead its copy out of the checkout.
    if (!((await realpath(dirname(to))) + sep).startsWith(root)) continue;
    await rm(to, { force: true });
    await copyFile(join(work.request.repository, path), to);
    copied.push(path);
  }
  return copied;
}
