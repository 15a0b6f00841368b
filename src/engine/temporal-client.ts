/** Temporal's client, which is slow to load. Import this file with `import()`, and not the package: a bundle keeps a CommonJS package's names only when they are static. */
import { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import type { TemporalService } from './service.ts';

export { updatePlan } from './plan-update.ts';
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

export function openClient({ connection, namespace }: TemporalService): {
  client: Client;
  close(): Promise<void>;
} {
  let closed = false;
  const retrying = makeGrpcRetryInterceptor(defaultGrpcRetryOptions());
  // Temporal's retry comes from a timer, where the error of a closed connection would end the whole program.
  const interceptor: Interceptor = (options, next) =>
    closed
      ? retrying(options, next)
      : retrying(options, (again) => (closed ? (CANCELLED_CALL as Call) : next(again)));
  const opened = Connection.lazy({ ...connection, channelArgs: RECONNECT, interceptors: [interceptor] });
  return {
    client: new Client({ namespace, connection: opened }),
    close() {
      closed = true;
      return opened.close();
    },
  };
}
