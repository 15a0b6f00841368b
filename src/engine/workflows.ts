import type { Client, WorkflowExecutionStatusName, WorkflowOptions } from '@temporalio/client';

export type { Client };

export type Start = Required<
  Pick<WorkflowOptions, 'workflowId' | 'staticSummary' | 'workflowIdConflictPolicy' | 'workflowIdReusePolicy'>
> & { args: unknown[]; priority?: { priorityKey: number } };

/** The calls on Temporal that starting, repairing and waiting for an execution need. */
export interface Workflows {
  /** Does nothing if the policies in `start` say that the workflow exists already. */
  start(type: string, start: Start): Promise<void>;
  /** The status of its latest run, or undefined if Temporal does not know the ID. */
  describe(id: string): Promise<WorkflowExecutionStatusName | undefined>;
  /** Sends a signal without arguments. It does nothing if the workflow is not running. */
  signal(id: string, name: string): Promise<void>;
  /** Returns when the workflow closes, and may return earlier. It never throws. */
  wait(id: string, signal: AbortSignal): Promise<void>;
}

/** For `catch`: passes over the one error of Temporal's client that has this name. */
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
