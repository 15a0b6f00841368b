/**
 * Finds the root of the checkout that a report's absolute paths refer to, even if the report was made on another
 * machine.
 */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

const PATHS_ASKED = 50;

/**
 * Returns the root of the git repository that contains `path`. For a file in a submodule, that is the outer repository.
 */
function findRepository(path: string): string | undefined {
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    const git = join(folder, '.git');
    if (!existsSync(git)) continue;
    if (!statSync(git).isFile() || !readFileSync(git, 'utf8').includes('/modules/')) return folder;
  }
  return undefined;
}

/**
 * Returns the root of the checkout that contains most of these absolute paths. The result ends in `/`. `nearby` lists
 * folders on this machine that may be inside a clone of the same repository.
 */
export function findCheckoutRoot(paths: string[], nearby: string[]): string | undefined {
  const copies = [...new Set(nearby.map((folder) => findRepository(folder) ?? folder))].filter(
    (folder) => folder !== '/',
  );
  const rootOf = (path: string): string | undefined => {
    const own = path.startsWith('/') ? findRepository(dirname(path)) : undefined;
    if (own) return `${own}/`;
    const roots = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return roots.find((root) => copies.some((copy) => existsSync(join(copy, path.slice(root.length)))));
  };
  const roots = paths.slice(0, PATHS_ASKED).flatMap((path) => rootOf(path) ?? []);
  const votes = (root: string): number => roots.filter((other) => other === root).length;
  return roots.toSorted((a, b) => votes(b) - votes(a) || a.length - b.length)[0];
}
