/** Lets a workflow report its state to oncely's database and to Temporal's Web UI. */
import type { SearchAttributePair } from '@temporalio/common';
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

/**
 * Saves the workflow's status in the database, and shows it in Temporal's Web UI. The database must already have a
 * record for this workflow. `markdown` is further text for the Web UI. Any user's text in it must be escaped with
 * `literal`.
 */
export async function report(status: Status, markdown = ''): Promise<void> {
  const { summary, indexed } = await recordStatus(status, workflowInfo().historyLength);
  const { state, progress, error } = status;
  setHandler(defineQuery<Status>(STATUS_QUERY), () => status);
  // Temporal's Web UI shows a workflow that waits for a person as "Running", so the headline says that it is waiting.
  const headline =
    state === 'waiting' ? `### Waiting for you: ${literal(progress)}` : `**${state}**: ${literal(progress)}`;
  setCurrentDetails([headline, error && literal(error.message), markdown].filter(Boolean).join('\n\n'));
  if (!indexed) return;
  const keyword = (name: string, value: string): SearchAttributePair => ({
    key: { name, type: 'KEYWORD' },
    value,
  });
  upsertSearchAttributes([
    keyword(SEARCH_ATTRIBUTES.state, state),
    ...(summary === undefined ? [] : [keyword(SEARCH_ATTRIBUTES.summary, summary)]),
  ]);
}

/**
 * Builds the error with which to fail an update or a workflow. If workflow code threw an ordinary error, Temporal
 * would retry the workflow task for ever.
 */
export function refusal(code: ErrorCode, message: string): ApplicationFailure {
  return ApplicationFailure.nonRetryable(message, code);
}
