/** Which Temporal service a home uses, and how to reach it. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { badInput, messageOf } from '../contracts/errors.ts';
import { TASK_QUEUE } from '../contracts/execution.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import { type Home, homeId } from '../home/home.ts';
import type { ServerRecord } from './state.ts';

export interface TemporalService {
  embedded: boolean;
  connection: Pick<ConnectionOptions, 'tls' | 'metadata'> & { address: string; apiKey?: string };
  namespace: string;
  taskQueue: string;
  /** The Web UI's address, where it is known. */
  ui: string | null;
  /** Its HTTP API, where that is known. */
  http?: string;
  /** The `Host` that its HTTP API asks for. */
  httpHost?: string;
}

export function embeddedService({ port, uiPort, httpPort, httpHost }: ServerRecord): TemporalService {
  return {
    embedded: true,
    connection: { address: `${LOOPBACK}:${port}` },
    namespace: 'default',
    taskQueue: TASK_QUEUE,
    ui: `http://${LOOPBACK}:${uiPort}`,
    http: httpPort ? `http://${LOOPBACK}:${httpPort}` : undefined,
    httpHost,
  };
}

/** The service that Temporal's standard variables or profiles name, if they name an address. */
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
    // Only this home's workers can read its SQLite store, so they get a queue of their own.
    taskQueue: process.env.ONCELY_DATABASE_URL ? TASK_QUEUE : `${TASK_QUEUE}-${await homeId(home)}`,
    ui: process.env.ONCELY_UI_URL || null,
    http: process.env.ONCELY_TEMPORAL_HTTP_URL || undefined,
  };
}

/** Spares most commands the time that loading the settings reader takes. */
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
