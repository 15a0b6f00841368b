/** Works out which Temporal service to use, the embedded server or an external one, and how to connect to it. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { badInput, messageOf } from '../contracts/errors.ts';
import { TASK_QUEUE } from '../contracts/execution.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import type { EngineKeys } from '../home/engine-keys.ts';
import { type Home, homeId } from '../home/home.ts';
import type { ServerRecord } from './state.ts';
import { addKeyToUrl } from './web-ui-key.ts';

export interface TemporalService {
  embedded: boolean;
  connection: Pick<ConnectionOptions, 'tls' | 'metadata'> & { address: string; apiKey?: string };
  namespace: string;
  taskQueue: string;
  /** The address of Temporal's Web UI, or null if it is unknown. */
  ui: string | null;
  /** The base URL of Temporal's HTTP API, if it is known. */
  http?: string;
  /** The `Host` header that the HTTP API requires. */
  httpHost?: string;
  /** The keys that encrypt the embedded server's histories. An external service has none. */
  keys?: EngineKeys;
}

export function embeddedService(record: ServerRecord, keys: EngineKeys): TemporalService {
  const { port, uiPort, httpPort, httpHost } = record;
  return {
    embedded: true,
    connection: { address: `${LOOPBACK}:${port}` },
    namespace: 'default',
    taskQueue: TASK_QUEUE,
    ui: addKeyToUrl(`http://${LOOPBACK}:${uiPort}`, keys.access),
    http: httpPort ? `http://${LOOPBACK}:${httpPort}` : undefined,
    httpHost,
    keys,
  };
}

/**
 * Returns the external Temporal service that the TEMPORAL_* variables or `temporal.toml` name, or undefined if they
 * give no address.
 */
export async function outsideService(home: Home): Promise<TemporalService | undefined> {
  if (!mayBeConfigured()) return undefined;
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  let config: ClientConnectConfig;
  try {
    config = loadClientConnectConfig();
  } catch (cause) {
    throw badInput(`Temporal's settings (TEMPORAL_* or temporal.toml) are wrong: ${messageOf(cause)}`);
  }
  const { address } = config.connectionOptions;
  if (!address) return undefined;
  return {
    embedded: false,
    connection: { ...config.connectionOptions, address },
    namespace: config.namespace || 'default',
    // With PostgreSQL, all workers share one database and one task queue. A SQLite database can be read only by this
    // installation's workers, so they get a task queue of their own.
    taskQueue: process.env.ONCELY_DATABASE_URL ? TASK_QUEUE : `${TASK_QUEUE}-${await homeId(home)}`,
    ui: process.env.ONCELY_UI_URL || null,
    http: process.env.ONCELY_TEMPORAL_HTTP_URL || undefined,
  };
}

/**
 * A quick test for any Temporal configuration, so that most commands need not load the slow `@temporalio/envconfig`.
 */
function mayBeConfigured(): boolean {
  const folders = [
    process.env.XDG_CONFIG_HOME,
    join(homedir(), '.config'),
    join(homedir(), 'Library/Application Support'),
  ];
  return (
    Object.keys(process.env).some((name) => name.startsWith('TEMPORAL_')) ||
    folders.some((folder) => folder && existsSync(join(folder, 'temporalio/temporal.toml')))
  );
}
