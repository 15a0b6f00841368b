import { activityInfo, getClient } from '@temporalio/activity';
import { hasEnded, type Status } from '../contracts/execution.ts';
import { endExecution } from '../executions/end.ts';
import { listExecutions, saveStatus } from '../store/executions.ts';
import type { Store } from '../store/store.ts';

/** What the worker hands to every factory of activities. */
export interface Dependencies {
  store: Store;
  /** Whether the namespace has oncely's search attributes. */
  indexed: boolean;
}

export interface ExecutionActivities {
  /** `event` is the length of the workflow's history. */
  recordStatus(status: Status, event: number): Promise<{ summary: string; indexed: boolean }>;
}

/** An activity takes the ID from Temporal, not from an argument, so a workflow can reach no request but its own. */
export function executionId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}

export function runId(): string {
  return activityInfo().workflowExecution?.runId ?? '';
}

/** Runs' IDs have no order, and a clock may be set back, so only Temporal can say. */
async function isLatestRun(): Promise<boolean> {
  return (await getClient().workflow.getHandle(executionId()).describe()).runId === runId();
}

export function mainActivities({ store, indexed }: Dependencies): ExecutionActivities {
  return {
    async recordStatus(status, event) {
      const id = executionId();
      await (hasEnded(status.state) ? endExecution : saveStatus)(store, id, status, {
        run: runId(),
        event,
        isLatest: isLatestRun,
      });
      const [execution] = await listExecutions(store, { id });
      return { summary: execution?.summary ?? '', indexed };
    },
  };
}
