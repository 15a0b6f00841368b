import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { badInput, messageOf, OncelyError } from '../../contracts/errors.ts';

const GIT_MS = 10 * 60_000;
/** These would point git at the caller's checkout, as they do inside a git hook. */
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

export function withoutGitRedirects(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTS.test(name)));
}

export type Git = (...args: string[]) => Promise<string>;

/** Hooks and the file-system monitor are off: an agent could have written them, and nobody is there to answer them. */
export function gitIn(cwd: string, env: NodeJS.ProcessEnv, ...always: string[]): Git {
  const quiet = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];
  const options = {
    cwd,
    // A full disk shows only in git's message, so that must not be translated.
    env: { ...withoutGitRedirects(env), GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' },
    timeout: GIT_MS,
    maxBuffer: Number.POSITIVE_INFINITY,
  };
  return async (...args) => {
    try {
      return (await promisify(execFile)('git', [...quiet, ...always, ...args], options)).stdout.replace(
        /\n$/,
        '',
      );
    } catch (cause) {
      const said = (cause as { stderr?: string }).stderr?.trim() || messageOf(cause);
      // Like any other write to a full disk, this is tried until it passes.
      if (said.includes('No space left on device')) throw new Error(`git failed: ${said}`);
      throw new OncelyError('work_failed', `git failed: ${said}`);
    }
  };
}

/** The paths that a command printed with `-z`. */
export const splitPaths = (printed: string): string[] => printed.split('\0').filter(Boolean);

export const succeeds = (attempt: Promise<unknown>): Promise<boolean> =>
  attempt.then(
    () => true,
    () => false,
  );

export const inRepository = (attempt: Promise<string>): Promise<string> =>
  attempt.catch((error: Error) => {
    throw badInput(`Run this in a git repository that has a commit. ${error.message}`);
  });
