/**
 * Reads the secrets that oncely itself has generated or been configured with, so that they can be kept out of issues.
 * Examples are the access key for the web page of `oncely open`, and the keys that sign webhooks.
 */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readRecord } from './durable-file.ts';
import { readEngineKeys } from './engine-keys.ts';
import type { Home } from './home.ts';
import { readSettings } from './settings.ts';

/**
 * The schema for reading webhook secrets from config.json. An invalid reminder channel is ignored here, so that it
 * does not keep issues from being filed. The mistake is reported when that channel is used.
 */
const Settings = z.object({
  channels: z.record(z.string(), z.object({ secret: z.string().optional() }).catch({})).catch({}),
});

export async function readOwnSecrets(home: Home): Promise<string[]> {
  const { channels } = await readSettings(home.config, Settings);
  const keys = [home.pageKey, home.webhookSecret].map((path) => readFile(path, 'utf8').catch(() => ''));
  const server = await readRecord<{ httpHost?: string }>(join(home.engine, 'server.json'));
  const engine = await readEngineKeys(home);
  return [
    ...(engine ? [engine.encryption, engine.access] : []),
    server?.httpHost ?? '',
    ...(await Promise.all(keys)),
    ...Object.values(channels).flatMap(({ secret }) => secret ?? []),
  ];
}
