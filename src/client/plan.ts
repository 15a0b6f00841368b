import { randomUUID } from 'node:crypto';
import { OncelyError } from '../contracts/errors.ts';
import {
  checkName,
  PLAN,
  type Plan,
  type PlanInput,
  type PlanStatus,
  type PlanStep,
  type ProposalInput,
  type Selection,
} from '../contracts/plan.ts';
import { literal, shorten } from '../contracts/text.ts';
import { checkProposal, type PlanState } from '../plans/plan-state.ts';
import { glanceAt, type PlanGlance, readSession, statusOf } from '../plans/read.ts';
import type { StoredExecution } from '../store/executions.ts';
import { planId } from '../store/plans.ts';
import type { Backend } from './backend.ts';
import { type KindHandler, requireFailed } from './kind.ts';
import { relaunch, wakeForLiveWork } from './lifecycle.ts';

export interface ProposeOptions extends ProposalInput {
  /** In a session, the same ID returns the first answer, or refuses another proposal. Default: every call is a new version. */
  id?: string;
}

export interface AnswerOptions {
  /** The version that the person saw. Any other than the waiting one is refused. */
  version: number;
  comment?: string;
}

/** One agent session. `choose`, `revise`, `reject`, `on` and `off` are a person's: do not hand them to the agent. */
export interface PlanSession {
  on(): Promise<Selection>;
  off(): Promise<Selection>;
  status(): Promise<PlanStatus>;
  /** Reads only the store: it starts no engine and does not load Temporal's client. */
  glance(): Promise<PlanGlance>;
  /** Call it before each step. The same ID gets the same answer, and no other step gets that notice or those reminders. */
  step(stepId: string): Promise<PlanStep>;
  /** Replaces a proposal that still waits. */
  propose(options: ProposeOptions): Promise<PlanStatus>;
  /** Ends plan mode. The next step gets the plan. */
  choose(options: AnswerOptions & { plan: number }): Promise<PlanStatus>;
  revise(options: AnswerOptions & { comment: string }): Promise<PlanStatus>;
  reject(options: AnswerOptions): Promise<PlanStatus>;
}

export interface PlanVerbs {
  /** A session's name is any text. */
  plan(session: string): PlanSession;
}

const ATTEMPTS = 3;

export function planVerbs(backend: Backend): PlanVerbs {
  return {
    plan: (name) => ({
      on: () => update(backend, name, PLAN.on),
      off: () => update(backend, name, PLAN.off),
      async status() {
        await wakeForLiveWork(backend);
        return statusOf(await readSession(await backend.store(), name));
      },
      glance: async () => glanceAt(await backend.store(), name),
      step: async (stepId) => update(backend, name, PLAN.step, { stepId: checkName('the step ID', stepId) }),
      async propose(proposal) {
        checkProposal(proposal);
        return update(backend, name, PLAN.propose, proposal);
      },
      choose: (options) => update(backend, name, PLAN.choose, options),
      revise: (options) => update(backend, name, PLAN.revise, options),
      reject: (options) => update(backend, name, PLAN.reject, options),
    }),
  };
}

export const planKind: KindHandler = {
  present: async (backend, stored): Promise<Plan> => ({
    ...stored.execution,
    ...statusOf(await stateOf(backend, stored)),
    kind: 'plan',
  }),

  async cancel(backend, stored) {
    const { session: name, proposal } = await stateOf(backend, stored);
    await update(backend, name, PLAN.withdraw, { version: proposal?.version }).catch((error: unknown) => {
      if (!(error instanceof OncelyError && error.code === 'wrong_state')) throw error;
    });
  },

  async retry(backend, { execution, input }) {
    requireFailed(execution);
    const { id } = execution;
    await relaunch(backend, id, input);
  },
};

async function stateOf(backend: Backend, { input }: StoredExecution): Promise<PlanState> {
  return readSession(await backend.store(), (input as PlanInput).session);
}

/** Starts the session's workflow if need be. The store keeps each reply under the update's ID, so a repeat is safe. */
async function update<T>(backend: Backend, name: string, verb: string, argument: object = {}): Promise<T> {
  const workflowId = planId(checkName('the session', name));
  const options = { args: [argument] as [object], updateId: randomUUID() };
  await backend.store();
  const { WithStartWorkflowOperation } = await import('../engine/temporal-client.ts');
  for (let attempt = 1; ; attempt++) {
    try {
      return await backend.temporal((client, { taskQueue }) =>
        client.workflow.executeUpdateWithStart(verb, {
          ...options,
          startWorkflowOperation: new WithStartWorkflowOperation(PLAN.workflow, {
            workflowId,
            taskQueue,
            args: [{ session: name }],
            staticSummary: literal(shorten(`Plans for session ${name}`, 120)),
            workflowIdConflictPolicy: 'USE_EXISTING',
          }),
        }),
      );
    } catch (error) {
      // An update that meets a workflow just as it ends is turned away.
      if (error instanceof OncelyError || attempt === ATTEMPTS) throw error;
    }
  }
}
