/**
 * Opens Temporal's gRPC client. The package is slow to load, so load this file with `import()` when it is needed. Do
 * not `import()` the package itself: the bundler keeps a CommonJS package's named exports only for static imports.
 */
import {
  Client,
  Connection,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
  WithStartWorkflowOperation,
} from '@temporalio/client';
import { PLAN } from '../contracts/plan.ts';
import { literal, shorten } from '../contracts/text.ts';
import { planId } from '../store/plans.ts';
import { buildEncryptionOptions } from './encryption.ts';
import type { TemporalService } from './service.ts';

export { Connection };

type Interceptor = ReturnType<typeof makeGrpcRetryInterceptor>;
type Call = ReturnType<Parameters<Interceptor>[1]>;

const RECONNECT = { 'grpc.initial_reconnect_backoff_ms': 100, 'grpc.max_reconnect_backoff_ms': 1000 };
const GRPC_CANCELLED = 1;

const CANCELLED_CALL: Pick<Call, 'start' | 'sendMessage' | 'halfClose'> = {
  start: (metadata, listener) =>
    listener?.onReceiveStatus?.({ code: GRPC_CANCELLED, details: 'closed', metadata }),
  sendMessage() {},
  halfClose() {},
};

export function openClient({ connection, namespace, keys }: TemporalService): {
  client: Client;
  close(): Promise<void>;
} {
  let closed = false;
  const retrying = makeGrpcRetryInterceptor(defaultGrpcRetryOptions());
  // Temporal retries a failed call after a delay. If the connection has closed by then, the retry would throw an
  // uncaught error and crash the process. The call is reported as cancelled instead.
  const interceptor: Interceptor = (options, next) =>
    closed
      ? retrying(options, next)
      : retrying(options, (again) => (closed ? (CANCELLED_CALL as Call) : next(again)));
  const opened = Connection.lazy({ ...connection, channelArgs: RECONNECT, interceptors: [interceptor] });
  return {
    client: new Client({ namespace, connection: opened, ...buildEncryptionOptions(keys) }),
    close() {
      closed = true;
      return opened.close();
    },
  };
}

/**
 * Sends a Temporal update to an agent session's plan workflow, and starts that workflow if needed. Repeating an
 * `updateId` returns the first reply.
 */
export function updatePlan<T>(
  client: Client,
  taskQueue: string,
  session: string,
  update: { name: string; argument: object; updateId: string },
): Promise<T> {
  return client.workflow.executeUpdateWithStart(update.name, {
    args: [update.argument],
    updateId: update.updateId,
    startWorkflowOperation: new WithStartWorkflowOperation(PLAN.workflow, {
      workflowId: planId(session),
      taskQueue,
      args: [{ session }],
      staticSummary: literal(shorten(`Plans for session ${session}`, 120)),
      workflowIdConflictPolicy: 'USE_EXISTING',
    }),
  });
}
