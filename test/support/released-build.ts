import { execFile, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './home.ts';
import { cachedFromNpm } from './npm-package.ts';

/** The commit of each release. */
export const RELEASES = { '0.1.0': '65f07bb', '0.2.0': 'dff750d' };

/** A shallow clone or an unpacked archive lacks the commits. With CI set, that is a failure and no reason to skip. */
export const canBuildReleases =
  Boolean(process.env.CI) ||
  Object.values(RELEASES).every(
    (commit) => spawnSync('git', ['cat-file', '-e', commit], { cwd: ROOT }).status === 0,
  );

/** Builds a release from its commit and its own lockfile into oncely's cache, and gives the path of its command. */
export async function buildRelease(version) {
  const run = promisify(execFile);
  const folder = await cachedFromNpm(
    `oncely-${version}-node-${process.versions.modules}`,
    async (draft, npm) => {
      await run('git', ['archive', '--output', join(draft, 'source.tar'), RELEASES[version]], { cwd: ROOT });
      await run('tar', ['-xf', 'source.tar'], { cwd: draft });
      await npm('ci', '--prefix', draft, '--ignore-scripts', '--prefer-offline', '--no-audit');
      // Compiling SQLite again would take minutes, and every release uses the same version of it.
      const binary = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';
      cpSync(join(ROOT, binary), join(draft, binary));
      await run(process.execPath, ['scripts/build.mjs'], { cwd: draft });
    },
  );
  return join(folder, 'dist/bin/oncely.cjs');
}
