import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('oncely/package.json'));

/** The path of a built file, whether this code runs from the sources, from `dist`, or from the CLI's bundle. */
export function builtFile(path: string): string {
  return join(root, 'dist', path);
}

/** Read anew each time, so that a long-lived client notices an upgrade. `id` is a hash of the built code. */
export function installedBuild(): { version: string; id: string } {
  return JSON.parse(readFileSync(builtFile('build.json'), 'utf8'));
}
