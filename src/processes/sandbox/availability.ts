/** Checks that this machine can run the sandbox, and tells the user what to install if it cannot. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { badInput } from '../../contracts/errors.ts';
import { oneLine } from '../../contracts/text.ts';
import { findProgram } from '../find-program.ts';

/** The programs that the sandbox needs on Linux, with the names of their packages. macOS has a sandbox built in. */
const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', bash: 'bash' };

const TRIAL = '--unshare-user --unshare-net --unshare-pid --ro-bind / / --proc /proc --dev /dev true';

/** Returns the name of the system's sandbox. Throws if the sandbox cannot run. */
export async function requireSandbox(env: NodeJS.ProcessEnv): Promise<string> {
  if (process.platform === 'darwin') return 'the sandbox of macOS';
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) =>
    findProgram(program, env) ? [] : name,
  );
  if (missing.length > 0)
    throw refusal(
      `Install ${missing.join(' and ')}, for example with: sudo apt install ${missing.join(' ')}`,
    );
  await promisify(execFile)(findProgram('bwrap', env) ?? '', TRIAL.split(' ')).catch(
    ({ stderr, message }) => {
      throw refusal(
        `bubblewrap failed (${oneLine(stderr || message)}). It needs user namespaces, which Ubuntu 24.04 and most containers restrict. docs/sandbox.md says how to allow them.`,
      );
    },
  );
  return 'bubblewrap';
}

const refusal = (advice: string): Error =>
  badInput(
    `Agents run in a sandbox, which cannot run on this machine. ${advice}\nTo run them with all your rights instead, give --no-sandbox to work or watch, or set work.sandbox to false in config.json.`,
  );
