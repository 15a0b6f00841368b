import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { OncelyError } from '../../contracts/errors.ts';
import { type Address, sitesIn } from './address.ts';
import { siteSettings, type TrackerSettings } from './settings.ts';

const TOKEN = /^[!-~]+$/;

/** Whether the user's own settings or environment name the site. Nothing else may lead a token to one. */
export function isNamed(address: Address, settings: TrackerSettings, env: NodeJS.ProcessEnv): boolean {
  return (
    Boolean(siteSettings(settings, address)) || sitesIn(env, address.service).includes(address.place.site)
  );
}

export async function findToken(
  address: Address,
  settings: TrackerSettings,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const { service, place, target } = address;
  const own = siteSettings(settings, address)?.tokenVariable;
  const variables = own ? [own] : service.tokenVariables(place.site);
  const command = own ? undefined : service.tokenCommand?.(place.site);
  const token =
    variables.map((variable) => env[variable]?.trim()).find(Boolean) ??
    (command && (await printedBy(command, env)));
  if (!token) {
    const login = command ? `, or log in so that "${command.join(' ')}" prints one` : '';
    throw new OncelyError(
      'tracker_access',
      `There is no token for ${target}. Set ${variables.join(' or ')}${login}.`,
    );
  }
  // An HTTP library's complaint about a header would quote it.
  if (TOKEN.test(token)) return token;
  throw new OncelyError(
    'tracker_access',
    `The token for ${target} holds a space or a stray character. Copy it again.`,
  );
}

/** The token of the user's login with the service's own program, which outlasts any in the environment. */
export async function loginToken(
  address: Address,
  settings: TrackerSettings,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const { service, place } = address;
  const command = service.tokenCommand?.(place.site);
  if (!command || siteSettings(settings, address)?.tokenVariable) return undefined;
  // The program would print these, for whatever site it is asked about.
  const variables = service.tokenVariables(place.site);
  const others = Object.entries(env).filter(([name]) => !variables.includes(name));
  const token = await printedBy(command, Object.fromEntries(others));
  return TOKEN.test(token) ? token : undefined;
}

async function printedBy([program, ...args]: [string, ...string[]], env: NodeJS.ProcessEnv): Promise<string> {
  const printed = await promisify(execFile)(program, args, { env, timeout: 10_000 }).catch(() => undefined);
  return printed?.stdout.trim() ?? '';
}
