/**
 * The activities and helpers that all of oncely's workflows share. An execution is the database record of one request,
 * such as one `oncely exec`. Its ID is also the ID of the Temporal workflow that carries it out.
 */

import { activityInfo, getClient } from '@temporalio/activity';
import { notAllowed } from '../contracts/errors.ts';
import { hasEnded, type Kind, type Status } from '../contracts/execution.ts';
import { overGrpc } from '../engine/workflows.ts';
import { endExecution } from '../executions/end.ts';
import { wakeWatch } from '../executions/wake-watch.ts';
import { findExecution, listExecutions } from '../store/executions.ts';
import { type Run, saveStatus, takeOver } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';

const SIGNAL_TIMEOUT_MS = 5000;

/** What the worker passes to each `mainActivities` and `hostActivities` function in this folder. */
export interface Dependencies {
  store: Store;
  /** Whether the Temporal namespace has oncely's search attributes. */
  indexed: boolean;
  /** Whether histories are encrypted. Search attributes never are, so they must then hold none of the user's text. */
  encrypted?: boolean;
}

export type ExecutionActivities = ReturnType<typeof mainActivities>;

/**
 * Returns the ID of the execution that this activity runs for. The ID comes from Temporal, not from an argument, so a
 * workflow cannot name another workflow's request.
 */
export function executionId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}

export function runId(): string {
  return activityInfo().workflowExecution?.runId ?? '';
}

function ownRun(): Run {
  const run = runId();
  // Only Temporal knows which run of a workflow is the latest, since run IDs have no order and a clock may be set
  // back.
  const isLatest = async (): Promise<boolean> =>
    (await getClient().workflow.getHandle(executionId()).describe()).runId === run;
  return { run, isLatest };
}

/**
 * The worker calls this before every activity. It throws if a later run of the workflow has replaced the activity's
 * own run.
 */
export function takeOverExecution(store: Store): Promise<void> {
  return takeOver(store, executionId(), activityInfo().workflowType ?? '', ownRun());
}

export function mainActivities({ store, indexed, encrypted }: Dependencies) {
  return {
    /**
     * Saves a workflow's status in the database. `event` is the length of the workflow's history, which only grows. A
     * status that arrives late, with a lower `event` than the saved one, is dropped.
     */
    async recordStatus(status: Status, event: number) {
      const id = executionId();
      const [before] = await listExecutions(store, { id });
      await (hasEnded(status.state) ? endExecution : saveStatus)(store, id, status, { ...ownRun(), event });
      // `oncely watch` is signalled whenever an `oncely work` job that it started changes state. For a final state,
      // the signal is sent even if the state was already saved. An earlier attempt of this activity may have saved it
      // and then crashed before the signal.
      if (before?.kind === 'work' && (before.state !== status.state || hasEnded(status.state))) {
        const workflows = overGrpc((call) => call(getClient(), activityInfo()));
        await getClient().withDeadline(Date.now() + SIGNAL_TIMEOUT_MS, () => wakeWatch(store, workflows, id));
      }
      return { summary: encrypted ? undefined : (before?.summary ?? ''), indexed };
    },
  };
}

/**
 * Reads the stored request of `oncely exec`, `oncely work` or `oncely watch`, and throws if there is none. Such a
 * request names programs to run, so it must never come from workflow input, which any Temporal client could supply.
 */
export async function admitStored<Request, Details = object>(store: Store, kind: Kind, verb: string) {
  const stored = await findExecution<Request, Details>(store, executionId());
  if (stored?.execution.kind === kind && !hasEnded(stored.execution.state)) return stored;
  throw notAllowed(`A ${kind} is started only by \`oncely ${verb}\`, \`oncely retry\` or the SDK.`);
}
