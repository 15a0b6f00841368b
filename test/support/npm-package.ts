import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE_FOLDER } from '../../src/home/home.ts';
import { withLock } from '../../src/home/lock.ts';

/**
 * A folder in oncely's cache that `fill` has filled, with the help of npm. It is for packages that are too large
 * for a development dependency, since an install from git fetches all of those.
 */
export async function cachedFromNpm(name, fill) {
  const folder = join(CACHE_FOLDER, 'test-programs', name);
  if (existsSync(folder)) return folder;
  mkdirSync(join(folder, '..'), { recursive: true });
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(folder)) return;
    const draft = mkdtempSync(`${folder}-`);
    const env = { NODE_EXTRA_CA_CERTS: process.env.ONCELY_TEST_CA_CERTS || undefined, ...process.env };
    try {
      await fill(draft, (...args) => promisify(execFile)('npm', args, { env }));
      renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  });
  return folder;
}
