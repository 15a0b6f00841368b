/**
 * The gateway is the address at which the user's own Temporal clients, such as Temporal's command line, reach the
 * embedded server. It accepts only calls with the home's access key, encrypts their requests, and decrypts the
 * responses. A client in any language therefore needs one header, and no codec. The keeper serves the gateway, and
 * loads this file at the first connection, because its libraries are large.
 */
import type { Socket } from 'node:net';
import grpc, { type ServerUnaryCall, type sendUnaryData } from '@grpc/grpc-js';
import proto from '@temporalio/proto';
import { MISSING_KEY } from '../contracts/labels.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import { type EngineKeys, isAccessKey } from '../home/engine-keys.ts';
import { decryptResponse, encryptRequest, type Message } from './messages.ts';

/** The parts of protobuf.js's reflection that are used here. `@temporalio/proto` has no types for them. */
interface MessageType {
  decode(bytes: Uint8Array): object;
  encode(message: object): { finish(): Uint8Array };
  toObject(message: object, options: object): object;
  fromObject(json: object): object;
}
interface Method {
  name: string;
  responseStream?: boolean;
  resolve(): { resolvedRequestType: MessageType; resolvedResponseType: MessageType };
}
type Definitions = { lookupService(name: string): { methodsArray: Method[] } };

const SERVICES = [
  'temporal.api.workflowservice.v1.WorkflowService',
  'temporal.api.operatorservice.v1.OperatorService',
  'grpc.health.v1.Health',
];

const UPSTREAM = {
  'grpc.enable_http_proxy': 0,
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.max_receive_message_length': -1,
};

/** The most tasks that the gateway remembers. A worker answers a workflow's task within seconds. */
const REMEMBERED_TASKS = 10_000;

const asIs = (bytes: Buffer): Buffer => bytes;

function rewrite(type: MessageType, bytes: Buffer, change: (message: Message) => void): Buffer {
  const message = type.toObject(type.decode(bytes), { json: true, bytes: String, longs: String });
  change(message);
  return Buffer.from(type.encode(type.fromObject(message)).finish());
}

/** Returns the function that serves a connection. `findServer` gives the Temporal server's current port and keys. */
export function createGateway(
  findServer: () => Promise<{ port: number; keys: EngineKeys }>,
): (socket: Socket) => void {
  let upstream: { port: number; client: InstanceType<typeof grpc.Client> } | undefined;
  // A worker's answer to a task names only the task's token, but an activity's label needs the workflow's ID.
  const workflowIds = new Map<string, string>();

  function rememberTask({ taskToken, workflowExecution }: Message): void {
    if (taskToken && workflowExecution?.workflowId) workflowIds.set(taskToken, workflowExecution.workflowId);
    const [oldest = ''] = workflowIds.keys();
    if (workflowIds.size > REMEMBERED_TASKS) workflowIds.delete(oldest);
  }

  async function forward(
    path: string,
    method: Method,
    call: ServerUnaryCall<Buffer, Buffer>,
  ): Promise<Buffer> {
    const { port, keys } = await findServer();
    const [authorization = ''] = call.metadata.get('authorization');
    if (!isAccessKey(keys, String(authorization).replace(/^Bearer /, '')))
      throw Object.assign(new Error(MISSING_KEY), { code: grpc.status.UNAUTHENTICATED });
    if (upstream?.port !== port) {
      upstream?.client.close();
      const client = new grpc.Client(`${LOOPBACK}:${port}`, grpc.credentials.createInsecure(), UPSTREAM);
      upstream = { port, client };
    }
    const { client } = upstream;
    const { resolvedRequestType, resolvedResponseType } = method.resolve();
    const request = rewrite(resolvedRequestType, call.request, (message) =>
      encryptRequest(keys, message, workflowIds.get(message.taskToken ?? '')),
    );
    const metadata = call.metadata.clone();
    metadata.remove('authorization');
    // A call waits for a server that is restarting.
    metadata.setOptions({ waitForReady: true });
    const response = await new Promise<Buffer>((resolve, reject) => {
      if (call.cancelled) return reject(new Error('The call was cancelled.'));
      // With `parent`, the onward call has the caller's deadline, and is cancelled when the caller's is.
      client.makeUnaryRequest(path, asIs, asIs, request, metadata, { parent: call }, (error, bytes) =>
        bytes ? resolve(bytes) : reject(error),
      );
    });
    return rewrite(resolvedResponseType, response, (message) => {
      rememberTask(message.workflowTask ?? message);
      decryptResponse(keys, message);
    });
  }

  const server = new grpc.Server();
  for (const service of SERVICES) {
    for (const method of (proto as unknown as Definitions).lookupService(service).methodsArray) {
      const path = `/${service}/${method.name}`;
      const handle = (call: ServerUnaryCall<Buffer, Buffer>, reply: sendUnaryData<Buffer>): void =>
        void forward(path, method, call).then((response) => reply(null, response), reply);
      if (!method.responseStream) server.register(path, handle, asIs, asIs, 'unary');
    }
  }
  const injector = server.createConnectionInjector(grpc.ServerCredentials.createInsecure());
  return (socket) => injector.injectConnection(socket);
}
