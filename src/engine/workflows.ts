import type { Client, WorkflowExecutionStatusName, WorkflowOptions } from '@temporalio/client';

export type { Client };

export type Start = Required<
  Pick<WorkflowOptions, 'workflowId' | 'staticSummary' | 'workflowIdConflictPolicy' | 'workflowIdReusePolicy'>
> & { args: unknown[]; priority?: { priorityKey: number } };

/** The Temporal calls that oncely needs to start, check, signal and wait for a workflow. */
export interface Workflows {
  /** Starts a workflow. If the ID policies in `start` reject it as a duplicate, this does nothing. */
  start(type: string, start: Start): Promise<void>;
  /** Returns the status of the workflow's latest run, or undefined if Temporal does not know the ID. */
  describe(id: string): Promise<WorkflowExecutionStatusName | undefined>;
  /** Sends a signal without arguments. It does nothing if the workflow is not running. */
  signal(id: string, name: string): Promise<void>;
  /** Returns when the workflow closes, and may return earlier. It never throws. */
  wait(id: string, signal: AbortSignal): Promise<void>;
}

/** Returns a `catch` handler that ignores the Temporal error with this name, and rethrows any other. */
export const ignoring =
  (name: 'WorkflowNotFoundError' | 'WorkflowExecutionAlreadyStartedError') =>
  (error: Error): undefined => {
    if (error.name !== name) throw error;
  };

export function overGrpc(
  call: <T>(use: (client: Client, service: { taskQueue: string }) => Promise<T>) => Promise<T>,
): Workflows {
  return {
    async start(type, start) {
      await call((client, { taskQueue }) =>
        client.workflow
          .start(type, { ...start, taskQueue })
          .catch(ignoring('WorkflowExecutionAlreadyStartedError')),
      );
    },
    describe: (id) =>
      call(
        async (client) =>
          (await client.workflow.getHandle(id).describe().catch(ignoring('WorkflowNotFoundError')))?.status
            .name,
      ),
    signal: (id, name) =>
      call((client) => client.workflow.getHandle(id).signal(name).catch(ignoring('WorkflowNotFoundError'))),
    wait: (id, signal) =>
      call((client) =>
        client.withAbortSignal(signal, () => client.workflow.getHandle(id).result()).catch(() => {}),
      ).catch(() => {}),
  };
}
