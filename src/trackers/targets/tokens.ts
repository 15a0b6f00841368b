import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import type { Secrets } from '../../home/secrets.ts';
import { type Address, sitesIn } from './address.ts';
import { SERVICES } from './services.ts';
import { siteSettings, type TrackerSettings } from './settings.ts';

const TOKEN = /^[!-~]+$/;
/** A site that is not a service's public one takes its token from the most variables. */
const ANY_SITE = 'https://self-hosted.invalid';
const OTHER_VARIABLES = ['ONCELY_WEBHOOK_SECRET', 'TEMPORAL_API_KEY'];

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

/** Every token and key in `env` that oncely would use, for any site. */
export async function listTokens({ sites }: TrackerSettings, env: NodeJS.ProcessEnv): Promise<string[]> {
  const services = await Promise.all([...SERVICES.values()].map((load) => load()));
  return [
    ...services.flatMap(({ service }) => service.tokenVariables(ANY_SITE)),
    ...Object.values(sites).flatMap(({ tokenVariable }) => tokenVariable ?? []),
    ...OTHER_VARIABLES,
  ].flatMap((variable) => env[variable] || []);
}

/** Names each token by its digest, so that an execution's later tokens are kept beside its earlier ones. */
export function keepTokens(tokens: string[]): Secrets {
  return Object.fromEntries(tokens.map((token) => [`token:${digest(token)}`, token]));
}

/** Among an execution's secrets, the names of targets and of kept tokens have a colon, and those of environments have none. */
export function listKeptTokens(secrets: Secrets): string[] {
  return Object.entries(secrets).flatMap(([name, value]) => (name.includes(':') ? value : []));
}

async function printedBy([program, ...args]: [string, ...string[]], env: NodeJS.ProcessEnv): Promise<string> {
  const printed = await promisify(execFile)(program, args, { env, timeout: 10_000 }).catch(() => undefined);
  return printed?.stdout.trim() ?? '';
}
