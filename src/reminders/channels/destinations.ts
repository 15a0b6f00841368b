/**
 * Describes and validates where a reminder is sent. A webhook's URL or a command is kept only in the database or in
 * config.json. The workflow sees just a channel name that stands for it.
 */
import { parseDuration } from '../../contracts/duration.ts';
import { badInput } from '../../contracts/errors.ts';
import { WEBHOOK_FORMATS, type WebhookFormat } from '../../contracts/reminder.ts';

export type Destination = { timeoutMs?: number } & (
  | { type: 'inbox' }
  | { type: 'desktop' }
  | { type: 'webhook'; url: string; format: WebhookFormat; idempotent: boolean; secret?: string }
  | { type: 'command'; command: string[]; cwd: string }
  | { type: 'issue'; number: number; target: string }
);

/**
 * The names of two values in a reminder's secrets file. One is the environment for the reminder's commands, as JSON.
 * The other is the secret that signs its webhooks.
 */
export const SECRET_NAMES = { environment: 'environment', signing: 'ONCELY_WEBHOOK_SECRET' } as const;

const FORMAT_OF_HOST: Record<string, WebhookFormat> = {
  'hooks.slack.com': 'slack',
  'discord.com': 'discord',
  'discordapp.com': 'discord',
  'ntfy.sh': 'ntfy',
};

export function webhookDestination(address: string, format?: WebhookFormat, idempotent = false): Destination {
  const url = URL.parse(address.trim());
  // A webhook's URL is often a secret, so the error does not quote it.
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw badInput("A webhook's address must be a URL that starts with https:// or http://.");
  const shape = format ?? FORMAT_OF_HOST[url.hostname] ?? 'json';
  if (!WEBHOOK_FORMATS.includes(shape))
    throw badInput(`A webhook's format is one of ${WEBHOOK_FORMATS.join(', ')}.`);
  if (idempotent && shape !== 'json')
    throw badInput(`${shape} ignores Idempotency-Key, so its webhook cannot be idempotent.`);
  return { type: 'webhook', url: url.href, format: shape, idempotent };
}

export function commandDestination(command: string | string[], cwd: string): Destination {
  const words = [command].flat();
  if (!words[0]?.trim() || words.some((word) => word.includes('\0')))
    throw badInput("Give the reminder's command as text that is not empty.");
  return {
    type: 'command',
    cwd,
    command: typeof command === 'string' ? ['/bin/sh', '-c', command] : command,
  };
}

export function checkSigningSecret(secret: string): string {
  if (/^(?:whsec_)?(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(secret))
    return secret;
  throw badInput("A webhook's secret must be base64, with or without whsec_ before it.");
}

export function readTimeout(text: string | undefined): number | undefined {
  const ms = text === undefined ? undefined : parseDuration(text);
  if (ms === undefined || (ms >= 1000 && ms <= 600_000)) return ms;
  throw badInput("Give a delivery's timeout as a duration from 1s to 10m.");
}
