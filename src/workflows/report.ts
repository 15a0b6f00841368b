/** How a workflow tells the store and the Web UI what state it is in. */
import {
  ApplicationFailure,
  defineQuery,
  proxyLocalActivities,
  setCurrentDetails,
  setHandler,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { ExecutionActivities } from '../activities/execution.ts';
import type { ErrorCode } from '../contracts/errors.ts';
import { SEARCH_ATTRIBUTES, STATUS_QUERY, type Status } from '../contracts/execution.ts';
import { literal } from '../contracts/text.ts';
import { LOCAL } from './options.ts';

const { recordStatus } = proxyLocalActivities<ExecutionActivities>(LOCAL);

/** The execution must be in the store. `markdown` is more for the Web UI; pass users' text through `literal`. */
export async function report(status: Status, markdown = ''): Promise<void> {
  const { summary, indexed } = await recordStatus(status, workflowInfo().historyLength);
  const { state, progress, error } = status;
  setHandler(defineQuery<Status>(STATUS_QUERY), () => status);
  // Temporal calls a workflow that waits for a person "Running".
  const headline =
    state === 'waiting' ? `### Waiting for you: ${literal(progress)}` : `**${state}**: ${literal(progress)}`;
  setCurrentDetails([headline, error && literal(error.message), markdown].filter(Boolean).join('\n\n'));
  if (!indexed) return;
  upsertSearchAttributes([
    { key: { name: SEARCH_ATTRIBUTES.state, type: 'KEYWORD' }, value: state },
    { key: { name: SEARCH_ATTRIBUTES.summary, type: 'KEYWORD' }, value: summary },
  ]);
}

/** Fails an update or a workflow with one of oncely's codes. Any other error would make Temporal repeat the task. */
export function refusal(code: ErrorCode, message: string): ApplicationFailure {
  return ApplicationFailure.nonRetryable(message, code);
}
