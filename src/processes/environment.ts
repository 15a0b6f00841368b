import { badInput } from '../contracts/errors.ts';
import { hasUrlPassword } from '../contracts/url-password.ts';

const CREDENTIAL_NAME =
  /TOKEN(?!IZ)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|(API|ACCESS|PRIVATE|SIGNING|LICENSE)_?KEY|_(KEY|KEY_DATA|PAT|PWD|PASS|DSN)$|(^|_)AUTH(ORIZATION)?$|WEBHOOK/i;

export const looksLikeCredential = (name: string, value: string): boolean =>
  CREDENTIAL_NAME.test(name) || hasUrlPassword(value);

/**
 * Builds a command's environment by copying `from`, without the variables that look like credentials. In the list
 * `named`, `NAME` lets such a variable through and `NAME=VALUE` sets one. The result also names the variables that
 * were left out.
 */
export function environmentFor(
  from: NodeJS.ProcessEnv,
  named: string[],
): { env: Record<string, string>; withheld: string[] } {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(from)) {
    if (value !== undefined && !looksLikeCredential(name, value)) env[name] = value;
  }
  for (const entry of named) {
    const [name = '', ...rest] = entry.split('=');
    const value = rest.length > 0 ? rest.join('=') : from[name];
    if (!name || value === undefined) {
      throw badInput(`--env ${name}: there is no such variable. Set it, or give NAME=VALUE.`);
    }
    env[name] = value;
  }
  return {
    env,
    withheld: Object.keys(from)
      .filter((name) => !(name in env))
      .sort(),
  };
}
