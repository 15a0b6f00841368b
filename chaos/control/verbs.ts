/** A careful client of plain Temporal: a repeat joins the first workflow, or the first update, by its ID. */
import {
  Client,
  Connection,
  WithStartWorkflowOperation,
  WorkflowExecutionAlreadyStartedError,
  WorkflowFailedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import type { State } from '../../src/contracts/execution.ts';
import { type Ending, post, TIMEOUTS, type Verbs } from '../verbs.ts';

const JOINING = { taskQueue: 'control', workflowIdConflictPolicy: 'USE_EXISTING' } as const;
const STATES: Record<string, State> = { RUNNING: 'running', COMPLETED: 'done', CANCELLED: 'cancelled' };

const unless =
  (kind: new (...args: never[]) => Error) =>
  (error: unknown): undefined => {
    if (!(error instanceof kind)) throw error;
  };

export async function controlVerbs(address: string): Promise<Verbs> {
  const channelArgs = { 'grpc.initial_reconnect_backoff_ms': 100, 'grpc.max_reconnect_backoff_ms': 1000 };
  const { workflow } = new Client({ connection: Connection.lazy({ address, channelArgs }) });

  const start =
    (type: string) =>
    async (request: { id: string }): Promise<void> => {
      const options = { ...JOINING, workflowId: request.id, args: [request] };
      await workflow
        .start(type, { ...options, workflowIdReusePolicy: 'REJECT_DUPLICATE' })
        .catch(unless(WorkflowExecutionAlreadyStartedError));
    };
  const update = <T>(session: string, name: string, updateId: string, argument: unknown): Promise<T> =>
    workflow.executeUpdateWithStart(name, {
      updateId,
      args: [argument] as [unknown],
      startWorkflowOperation: new WithStartWorkflowOperation('plan', {
        ...JOINING,
        workflowId: session,
        args: [session],
      }),
    });

  return {
    file: start('issueRun'),
    sync: start('sync'),
    undo: start('undo'),
    remind: start('reminder'),
    exec: start('command'),
    fetch: start('webFetch'),
    work: start('work'),
    select: ({ session, on }) => update(session, 'select', `select ${on}`, on),
    step: ({ session, id }) => update(session, 'step', `step ${id}`, id),
    approve: ({ id }) => workflow.getHandle(id).signal('approve').catch(unless(WorkflowNotFoundError)),
    cancel: async ({ id }) =>
      void (await workflow.getHandle(id).cancel().catch(unless(WorkflowNotFoundError))),
    once: (effect) => post(effect, AbortSignal.timeout(TIMEOUTS.requestMs)).then(() => true),
    settle: async () => {},
    wait: ({ id }) => workflow.getHandle(id).result().catch(unless(WorkflowFailedError)),

    async endings() {
      const endings: Record<string, Ending> = {};
      for await (const { workflowId, status } of workflow.list({ query: "WorkflowType != 'plan'" }))
        endings[workflowId] = { state: STATES[status.name] ?? 'failed', unconfirmed: [] };
      return endings;
    },
  };
}
