import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import { builtFile } from '../home/installation.ts';
import type { CommandFolder } from './command-folder.ts';
import { identify } from './identity.ts';

/**
 * Passes this process's stdin to a command that has not started yet. A background process copies the input into a
 * named pipe, so the command can keep reading after this process exits. If `hashed` is set, a hash of the input is
 * saved, for comparison with a repeated request's input.
 */
export async function feedStdin(
  folder: CommandFolder,
  { detached, hashed }: { detached: boolean; hashed: boolean },
): Promise<void> {
  // Nothing is copied if stdin is /dev/null. The same goes for a terminal with `--detach`, because the shell is about
  // to take the terminal back.
  if (isatty(0) ? detached : fstatSync(0).isCharacterDevice()) return;
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  execFileSync('mkfifo', ['-m', '600', folder.stdin], { env });
  const [program, args] =
    hashed && !isatty(0)
      ? [process.execPath, [builtFile('src/processes/hashing-feeder.js'), folder.path]]
      : ['/bin/sh', ['-c', 'exec cat > "$0"', folder.stdin]];
  const feeder = spawn(program, args, {
    // If stdin is a terminal, the copying process must end with the shell's current job, so it is not detached. A
    // detached process would go on reading, and steal what the user types at the shell.
    detached: !isatty(0),
    env,
    stdio: [0, 'ignore', 'ignore'],
  });
  feeder.unref();
  const identity = identify(feeder.pid ?? 0);
  if (identity) await folder.write('feeder', identity);
}

/**
 * For a repeated request, returns true if this process's stdin differs from the input that the command got the first
 * time. If that first input never ended, this returns false without reading stdin, because a pipe may stay open
 * forever.
 */
export async function differsFromFirstInput(folder: CommandFolder): Promise<boolean> {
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
