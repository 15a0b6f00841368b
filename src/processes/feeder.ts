import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import { builtFile } from '../home/installation.ts';
import type { CommandFolder } from './command-folder.ts';
import { identify } from './identity.ts';

/**
 * Gives this process's stdin to a command that is yet to start. A `cat` copies it into a named pipe, so the
 * command reads at its own pace, and goes on reading after this process has left. With `noted`,
 * `differsFromFed` can later tell another input from this one.
 */
export async function feedStdin(
  folder: CommandFolder,
  { detached, noted }: { detached: boolean; noted: boolean },
): Promise<void> {
  // That leaves out /dev/null, and a terminal that the shell is about to take back.
  if (isatty(0) ? detached : fstatSync(0).isCharacterDevice()) return;
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  execFileSync('mkfifo', ['-m', '600', folder.stdin], { env });
  const [program, args] =
    noted && !isatty(0)
      ? [process.execPath, [builtFile('src/processes/noting-feeder.js'), folder.path]]
      : ['/bin/sh', ['-c', 'exec cat > "$0"', folder.stdin]];
  const feeder = spawn(program, args, {
    // On a terminal it must end with this process's job, or it would take the shell's input.
    detached: !isatty(0),
    env,
    stdio: [0, 'ignore', 'ignore'],
  });
  feeder.unref();
  const identity = identify(feeder.pid ?? 0);
  if (identity) await folder.write('feeder', identity);
}

/** Reads this process's stdin only if the command's input had an end, since a pipe may stay open for ever. */
export async function differsFromFed(folder: CommandFolder): Promise<boolean> {
  const fed = await folder.read('fed');
  if (!fed) return false;
  if (isatty(0)) return true;
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > fed.bytes) return true;
    hash.update(chunk);
  }
  return hash.digest('hex') !== fed.sha256;
}
