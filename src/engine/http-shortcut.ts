/**
 * Calls Temporal over its HTTP API, so that the gRPC client need not be loaded. Loading that client would about triple
 * the time of a short command (see docs/performance.md). If an HTTP call fails, it is made again with the gRPC client,
 * which handles retries and error messages.
 */
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { encryptRequest, toJsonPayload } from './messages.ts';
import type { TemporalService } from './service.ts';
import type { Workflows } from './workflows.ts';

type Reply = { workflowExecutionInfo?: { status?: string } };

const DEADLINE_MS = 10_000;

/** The URL suffix of a long poll that returns when the workflow closes. The server ends it after about 20 seconds. */
const UNTIL_CLOSED =
  '/history?waitNewEvent=true&historyEventFilterType=HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT';

/** The URL suffix that makes the server take payloads as they are, and not as JSON values that it has to wrap. */
const WHOLE_PAYLOADS = '?noPayloadShorthand';

export function withHttpShortcut(connect: () => Promise<TemporalService>, client: Workflows): Workflows {
  return {
    signal: client.signal,
    async start(type, start) {
      const service = await connect();
      const body = {
        workflowId: start.workflowId,
        workflowType: { name: type },
        taskQueue: { name: service.taskQueue },
        input: { payloads: start.args.map(toJsonPayload) },
        priority: start.priority,
        userMetadata: { summary: toJsonPayload(start.staticSummary) },
        workflowIdConflictPolicy: `WORKFLOW_ID_CONFLICT_POLICY_${start.workflowIdConflictPolicy}`,
        workflowIdReusePolicy: `WORKFLOW_ID_REUSE_POLICY_${start.workflowIdReusePolicy}`,
      };
      if (service.keys) encryptRequest(service.keys, body);
      const reply = await call(
        service,
        start.workflowId,
        WHOLE_PAYLOADS,
        AbortSignal.timeout(DEADLINE_MS),
        body,
      );
      if (!reply) await client.start(type, start);
    },
    async describe(id) {
      const reply = await call(await connect(), id, '', AbortSignal.timeout(DEADLINE_MS));
      return reply?.workflowExecutionInfo?.status === 'WORKFLOW_EXECUTION_STATUS_RUNNING'
        ? 'RUNNING'
        : client.describe(id);
    },
    async wait(id, signal) {
      const service = await connect().catch(() => undefined);
      if (service && !(await call(service, id, UNTIL_CLOSED, signal)) && !signal.aborted)
        await client.wait(id, signal);
    },
  };
}

async function call(
  { http, httpHost, namespace }: TemporalService,
  id: string,
  rest: string,
  signal: AbortSignal,
  body?: object,
): Promise<Reply | undefined> {
  // The server decodes `%2F` before it routes a request, so an ID with a slash cannot be sent over HTTP.
  if (!http || id.includes('/')) return undefined;
  try {
    const url = `${http}/api/v1/namespaces/${namespace}/workflows/${encodeURIComponent(id)}${rest}`;
    const headers = httpHost ? { host: httpHost } : {};
    const sent = request(url, { method: body ? 'POST' : 'GET', headers, signal }).end(JSON.stringify(body));
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    sent.on('error', () => {});
    const reply = await json(response);
    return response.statusCode === 200 ? (reply as Reply) : undefined;
  } catch {
    return undefined;
  }
}
