/** A disk of the home's own, which can really be filled. It is mounted where only this campaign sees it. */
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../src/contracts/errors.ts';

export interface Disk {
  fill(): void;
  free(): void;
  /** Leaves the files in the disk's place, for a look at a failed campaign. */
  unmount(): void;
}

const ROOMY = 8 * 2 ** 30;
const PAGE = Buffer.alloc(4096);
const UNSHARE = ['--mount', ...(process.getuid?.() === 0 ? [] : ['--map-current-user', '--keep-caps'])];

/** What to run this program again with, so that it has mounts of its own. Undefined where the system allows none. */
export function withOwnMounts(): string[] | undefined {
  const allowed = spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
  return allowed ? ['unshare', ...UNSHARE, ...process.argv] : undefined;
}

export function mountDisk(folder: string): Disk {
  const mount = (options: string, ...more: string[]): unknown =>
    execFileSync('mount', ['--options-mode=ignore', '-o', options, ...more, folder], { stdio: 'pipe' });
  const ballast = join(folder, 'ballast');
  mkdirSync(folder);
  mount(`size=${ROOMY}`, '-t', 'tmpfs', 'none');
  return {
    fill() {
      const { blocks, bfree, bsize } = statfsSync(folder);
      mount(`remount,size=${(blocks - bfree) * bsize + 2 ** 24}`);
      try {
        for (;;) appendFileSync(ballast, PAGE);
      } catch (error) {
        if (codeOf(error) !== 'ENOSPC') throw error;
      }
    },
    free() {
      mount(`remount,size=${ROOMY}`);
      rmSync(ballast, { force: true });
    },
    unmount() {
      cpSync(folder, `${folder}.copy`, { recursive: true });
      execFileSync('umount', ['--lazy', folder]);
      renameSync(`${folder}.copy`, folder);
    },
  };
}
