import { activityInfo, getClient } from '@temporalio/activity';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded, type Kind, type Status } from '../contracts/execution.ts';
import { overGrpc } from '../engine/workflows.ts';
import { endExecution } from '../executions/end.ts';
import { wakeWatch } from '../executions/wake-watch.ts';
import { findExecution, listExecutions } from '../store/executions.ts';
import { type Run, saveStatus, takeOver } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';

const SIGNAL_TIMEOUT_MS = 5000;

/** What the worker hands to every factory of activities. */
export interface Dependencies {
  store: Store;
  /** Whether the namespace has oncely's search attributes. */
  indexed: boolean;
}

export type ExecutionActivities = ReturnType<typeof mainActivities>;

/** An activity takes the ID from Temporal, not from an argument, so a workflow can reach no request but its own. */
export function executionId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}

export function runId(): string {
  return activityInfo().workflowExecution?.runId ?? '';
}

function ownRun(): Run {
  const run = runId();
  // Runs' IDs have no order, and a clock may be set back, so only Temporal can say.
  const isLatest = async (): Promise<boolean> =>
    (await getClient().workflow.getHandle(executionId()).describe()).runId === run;
  return { run, isLatest };
}

/** The worker calls this before every activity. It throws if the execution goes on in a later run. */
export function takeOverExecution(store: Store): Promise<void> {
  return takeOver(store, executionId(), activityInfo().workflowType ?? '', ownRun());
}

export function mainActivities({ store, indexed }: Dependencies) {
  return {
    /** `event` is the length of the workflow's history. */
    async recordStatus(status: Status, event: number) {
      const id = executionId();
      const [before] = await listExecutions(store, { id });
      await (hasEnded(status.state) ? endExecution : saveStatus)(store, id, status, { ...ownRun(), event });
      // An earlier attempt of this activity may have saved the end and died, so an end is always signalled.
      if (before?.kind === 'work' && (before.state !== status.state || hasEnded(status.state))) {
        const workflows = overGrpc((call) => call(getClient(), activityInfo()));
        await getClient().withDeadline(Date.now() + SIGNAL_TIMEOUT_MS, () => wakeWatch(store, workflows, id));
      }
      return { summary: before?.summary ?? '', indexed };
    },
  };
}

/** For kinds that run programs. Their request comes from the store, so that no client of Temporal can supply one. */
export async function admitStored<Request, Details = object>(store: Store, kind: Kind, verb: string) {
  const stored = await findExecution<Request, Details>(store, executionId());
  if (stored?.execution.kind === kind && !hasEnded(stored.execution.state)) return stored;
  throw new OncelyError(
    'not_allowed',
    `A ${kind} is started only by \`oncely ${verb}\`, \`oncely retry\` or the SDK.`,
  );
}
