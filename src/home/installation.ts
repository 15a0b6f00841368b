import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('oncely/package.json'));

/**
 * Returns the path of a file in `dist`. The path is right whether this code runs from the sources, from `dist` or from
 * the CLI's bundle.
 */
export function builtFile(path: string): string {
  return join(root, 'dist', path);
}

/**
 * Returns the installed version, and in `id` a hash of the built code. The file is read on every call, so that a
 * long-running process notices an upgrade.
 */
export function installedBuild(): { version: string; id: string } {
  return JSON.parse(readFileSync(builtFile('build.json'), 'utf8'));
}
