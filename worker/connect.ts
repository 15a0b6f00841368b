import { setTimeout as sleep } from 'node:timers/promises';
import { NativeConnection } from '@temporalio/worker';
import { messageOf, OncelyError } from '../src/contracts/errors.ts';
import { SEARCH_ATTRIBUTES } from '../src/contracts/execution.ts';
import type { TemporalService } from '../src/engine/service.ts';

/**
 * How long Temporal keeps a closed workflow's history. oncely's own database keeps its record of the request for
 * longer.
 */
const RETENTION_SECONDS = 365 * 24 * 3600;

export interface Connected {
  connection: NativeConnection;
  indexed: boolean;
}

export async function connectWorker(service: TemporalService): Promise<Connected> {
  // oncely's own Temporal server is started at the same time as the worker, and may not be listening yet.
  const deadline = Date.now() + (service.embedded ? 90_000 : 5000);
  for (; ; await sleep(50)) {
    let connection: NativeConnection | undefined;
    try {
      connection = await NativeConnection.connect(service.connection);
      return { connection, indexed: await prepareNamespace(connection, service) };
    } catch (cause) {
      await connection?.close();
      if (Date.now() < deadline) continue;
      const where = `the namespace ${service.namespace} at ${service.connection.address}`;
      throw new OncelyError('engine', `Cannot reach ${where}: ${messageOf(cause)}`);
    }
  }
}

/**
 * Makes oncely's own Temporal server keep histories for RETENTION_SECONDS. An external Temporal service is not
 * changed. Returns true if the namespace has oncely's search attributes.
 */
async function prepareNamespace(
  connection: NativeConnection,
  { embedded, namespace }: TemporalService,
): Promise<boolean> {
  const { config } = await connection.workflowService.describeNamespace({ namespace });
  if (embedded && Number(config?.workflowExecutionRetentionTtl?.seconds) < RETENTION_SECONDS) {
    const workflowExecutionRetentionTtl = { seconds: RETENTION_SECONDS as never };
    await connection.workflowService.updateNamespace({
      namespace,
      config: { workflowExecutionRetentionTtl },
    });
  }
  // A hosted service may refuse this call. Workflows then do not set oncely's two search attributes.
  const known = await connection.operatorService.listSearchAttributes({ namespace }).catch(() => undefined);
  return Object.values(SEARCH_ATTRIBUTES).every((name) => name in (known?.customAttributes ?? {}));
}
