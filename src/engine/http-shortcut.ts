/**
 * Loading Temporal's gRPC client takes longer than all the rest of a short command. So the calls that every
 * command makes try the embedded server's HTTP API first. Each says only whether that worked: in any other
 * case the caller asks again through the client, which alone retries and explains.
 */
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { WorkflowOptions } from '@temporalio/client';
import type { TemporalService } from './service.ts';

const DEADLINE_MS = 10_000;

export type Start = Required<
  Pick<WorkflowOptions, 'workflowId' | 'staticSummary' | 'workflowIdConflictPolicy' | 'workflowIdReusePolicy'>
> & { args: unknown[] };

export async function startOverHttp(service: TemporalService, type: string, start: Start): Promise<boolean> {
  const reply = await call(service, start.workflowId, '', AbortSignal.timeout(DEADLINE_MS), {
    workflowType: { name: type },
    taskQueue: { name: service.taskQueue },
    input: start.args,
    userMetadata: { summary: start.staticSummary },
    workflowIdConflictPolicy: `WORKFLOW_ID_CONFLICT_POLICY_${start.workflowIdConflictPolicy}`,
    workflowIdReusePolicy: `WORKFLOW_ID_REUSE_POLICY_${start.workflowIdReusePolicy}`,
  });
  return reply !== undefined;
}

export async function runsOverHttp(service: TemporalService, id: string): Promise<boolean> {
  const reply = await call<{ workflowExecutionInfo?: { status?: string } }>(
    service,
    id,
    '',
    AbortSignal.timeout(DEADLINE_MS),
  );
  return reply?.workflowExecutionInfo?.status === 'WORKFLOW_EXECUTION_STATUS_RUNNING';
}

/** Returns when the workflow closes, or when the server ends the poll after about 20 seconds. */
export async function pollCloseOverHttp(
  service: TemporalService,
  id: string,
  signal: AbortSignal,
): Promise<boolean> {
  const poll = '/history?waitNewEvent=true&historyEventFilterType=HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT';
  return (await call(service, id, poll, signal)) !== undefined;
}

async function call<Reply>(
  { http, namespace }: TemporalService,
  id: string,
  rest: string,
  signal: AbortSignal,
  body?: object,
): Promise<Reply | undefined> {
  // The server decodes a path before it routes it, so an ID with a slash would name something else.
  if (!http || id.includes('/')) return undefined;
  try {
    const url = `${http}/api/v1/namespaces/${namespace}/workflows/${encodeURIComponent(id)}${rest}`;
    const sent = request(url, { method: body ? 'POST' : 'GET', signal }).end(JSON.stringify(body));
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    sent.on('error', () => {});
    const reply = await json(response);
    return response.statusCode === 200 ? (reply as Reply) : undefined;
  } catch {
    return undefined;
  }
}
