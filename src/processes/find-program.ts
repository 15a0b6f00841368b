import { delimiter, isAbsolute } from 'node:path';
import which from 'which';
import { codeOf } from '../contracts/errors.ts';

export const isProgram = (path: string): boolean =>
  isAbsolute(path) && which.sync(path, { nothrow: true }) !== null;

/** Removes entries such as `.` and `node_modules/.bin` from PATH, so that the current folder cannot supply a program. */
export function withoutRelativePath(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, PATH: env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter) || undefined };
}

/** Searches the absolute entries of PATH for a program. */
export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const path = withoutRelativePath(env).PATH;
  return (path && which.sync(name, { path, nothrow: true })) || undefined;
}

/**
 * Returns true if a spawn failed because the program does not exist. The error is usually ENOENT. But if a folder on
 * PATH is unreadable, the system reports a missing program as EACCES.
 */
export function isMissing(program: string, error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || (codeOf(error) === 'EACCES' && !program.includes('/'));
}
