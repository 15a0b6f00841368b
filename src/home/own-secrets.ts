/** The secrets that a home keeps for itself, whatever is running. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readRecord } from './durable-file.ts';
import type { Home } from './home.ts';
import { pageKeyFile } from './page-key.ts';
import { readSettings } from './settings.ts';

/** The key that signs the webhooks that have no secret of their own. */
export const webhookSecretFile = (home: Home): string => join(home.root, 'webhook-secret');

/** A mistake in the channels is reported where they are used, and must not stop a write to a tracker. */
const Settings = z.object({
  channels: z.record(z.string(), z.object({ secret: z.string().optional() }).catch({})).catch({}),
});

export async function readOwnSecrets(home: Home): Promise<string[]> {
  const { channels } = await readSettings(home.config, Settings);
  const keys = [pageKeyFile(home), webhookSecretFile(home)].map((path) =>
    readFile(path, 'utf8').catch(() => ''),
  );
  const server = await readRecord<{ httpHost?: string }>(join(home.engine, 'server.json'));
  return [
    server?.httpHost ?? '',
    ...(await Promise.all(keys)),
    ...Object.values(channels).flatMap(({ secret }) => secret ?? []),
  ];
}
