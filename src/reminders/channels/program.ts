/** Runs the program that delivers a reminder: the user's own command, or the desktop's notifier. */

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, OncelyError } from '../../contracts/errors.ts';
import { oneLine } from '../../contracts/text.ts';
import { redact } from '../../home/log.ts';
import type { Secrets } from '../../home/secrets.ts';
import { isMissing } from '../../processes/find-program.ts';
import { identify } from '../../processes/identity.ts';
import { stopProcess } from '../../processes/signal.ts';
import { findTree, TAG_VARIABLE } from '../../processes/tree.ts';
import { SECRET_NAMES } from './destinations.ts';

const GRACE_MS = 1000;
const STDERR_KEPT = 300;
const STDERR_WAIT_MS = 200;

/** Returns the environment that was saved when the reminder was set, or else the worker's own. */
export function restoreEnvironment(secrets: Secrets): NodeJS.ProcessEnv {
  const saved = secrets[SECRET_NAMES.environment];
  return saved ? JSON.parse(saved) : process.env;
}

export async function runProgram(
  [program = '', ...args]: string[],
  { input, cwd, env }: { input: string; cwd: string; env: NodeJS.ProcessEnv },
  deadline: AbortSignal,
): Promise<{ failure: string } | undefined> {
  const tag = randomUUID();
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [TAG_VARIABLE]: tag },
    detached: true,
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  if (!child.pid) {
    const [error] = await once(child, 'error');
    const cause = isMissing(program, error) ? 'the program or its folder is missing' : codeOf(error);
    throw new OncelyError('missing_file', `cannot start ${program} in ${cwd}: ${cause}`);
  }
  const identity = identify(child.pid);
  let said = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-20 * STDERR_KEPT);
  });
  child.stdin.on('error', () => {}).end(input);
  const closed = new Promise((resolve) => child.on('close', resolve));

  const [status, signal] = await once(child, 'exit', { signal: deadline }).catch(async () => {
    await Promise.all(
      findTree(identity ? [identity] : [], tag).map((member) => stopProcess(member, GRACE_MS)),
    );
    throw new Error('the command ran past its timeout, and was stopped');
  });
  if (signal) throw new Error(`the command was ended by ${signal}`);
  if (status === 0) return undefined;
  // The wait for the rest of stderr is short, because a background child of the command may keep the pipe open.
  await Promise.race([closed, sleep(STDERR_WAIT_MS)]);
  const words = oneLine(redact(said, env)).slice(-STDERR_KEPT);
  return { failure: `the command exited with status ${status}${words && `: ${words}`}` };
}
