/**
 * The SDK methods for plan mode, in which a coding agent may change nothing until the user has chosen a plan. A
 * "session" is one conversation with the agent, and a "step" is one of the agent's turns in it. A "proposal" is the
 * set of plans on offer. Each new proposal in a session gets the next version number.
 */

import { randomUUID } from 'node:crypto';
import { badInput, OncelyError, tolerate } from '../contracts/errors.ts';
import type { Answer } from '../contracts/options.ts';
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
import { checkProposal } from '../contracts/plan-checks.ts';
import { impliedVersion, type PlanState } from '../plans/plan-state.ts';
import { type PlanGlance, readQuickStatus, readSession, soleSession, toPlanStatus } from '../plans/read.ts';
import type { StoredExecution } from '../store/executions.ts';
import { vouchFor } from '../store/vouched-texts.ts';
import { findWorkForSession } from '../store/work-sessions.ts';
import type { Backend } from './backend.ts';
import { type KindHandler, requireFailed } from './kind.ts';
import { relaunch, wakeForLiveWork } from './lifecycle.ts';

export interface ProposeOptions extends ProposalInput {
  /**
   * An idempotency key within the session. A call that repeats the key gets the first call's reply. Reusing the key
   * for a different proposal is an error. By default every call makes a new version.
   */
  id?: string;
}

export interface AnswerOptions {
  /**
   * The version of the proposal that the user read. The answer is refused if another version is waiting. Default: the
   * latest version. If the latest replaced a proposal that nobody answered, there is no default and the version must
   * be given.
   */
  version?: number;
  comment?: string;
}

/**
 * The plan mode of one agent session. `choose`, `revise`, `reject`, `on` and `off` are the user's decisions, so do not
 * let the agent call them.
 */
export interface PlanSession {
  on(): Promise<Selection>;
  off(): Promise<Selection>;
  status(): Promise<PlanStatus>;
  /**
   * Tells whether plan mode is on, and whether a notice or a reminder is waiting for the agent. It is quick, because
   * it reads only the database and does not start Temporal.
   */
  glance(): Promise<PlanGlance>;
  /**
   * Call this before each of the agent's turns, with a new ID each time, to get new notices and reminders. A notice or
   * a reminder is handed out only once. Repeating an ID returns the same reply as before.
   */
  step(stepId: string): Promise<PlanStep>;
  /** Offers plans to the user. This replaces any proposal that is still waiting. */
  propose(options: ProposeOptions): Promise<PlanStatus>;
  /** Chooses a plan, which ends plan mode. The agent gets the plan at its next step. */
  choose(options: AnswerOptions & { plan: number }): Promise<PlanStatus>;
  revise(options: AnswerOptions & { comment: string }): Promise<PlanStatus>;
  reject(options: AnswerOptions): Promise<PlanStatus>;
}

export interface PlanVerbs {
  /** Returns the plan mode of the agent session with this name, which can be any text. */
  plan(session: string): PlanSession;
  /**
   * Picks a session when the user named none, and throws unless exactly one fits. If `purpose` is `answer`, it looks
   * for a session with a waiting proposal. If it is `mode`, it looks for a session that `oncely work` did not create.
   * `status` tries the first rule, and then the second if no proposal is waiting.
   */
  soleSession(purpose: 'answer' | 'mode' | 'status'): Promise<string>;
}

const ATTEMPTS = 3;

export const plan: KindHandler<Plan, PlanVerbs> = {
  verbs: (backend) => ({
    plan: (name) => ({
      on: () => update(backend, name, PLAN.on),
      off: () => update(backend, name, PLAN.off),
      async status() {
        await wakeForLiveWork(backend);
        return toPlanStatus(await readSession(await backend.store(), name));
      },
      glance: async () => readQuickStatus(await backend.store(), name),
      step: async (stepId) => update(backend, name, PLAN.step, { stepId: checkName('the step ID', stepId) }),
      async propose(proposal) {
        checkProposal(proposal);
        await vouchFor(await backend.store(), name, proposal.plans);
        return update(backend, name, PLAN.propose, proposal);
      },
      choose: (options) => sendAnswer(backend, name, PLAN.choose, options),
      revise: (options) => sendAnswer(backend, name, PLAN.revise, options),
      reject: (options) => sendAnswer(backend, name, PLAN.reject, options),
    }),
    soleSession: async (purpose) => soleSession(await backend.store(), purpose),
  }),

  question: {
    answer: (backend, { execution, input }, answer) =>
      answerPlans(backend, execution.id, (input as PlanInput).session, answer),
  },

  present: async (backend, stored): Promise<Plan> => ({
    ...stored.execution,
    ...toPlanStatus(await readPlanState(backend, stored)),
    kind: 'plan',
  }),

  async cancel(backend, stored) {
    const { session: name, proposal } = await readPlanState(backend, stored);
    await update(backend, name, PLAN.withdraw, { version: proposal?.version ?? 0 }).catch(
      tolerate('wrong_state'),
    );
  },

  async retry(backend, stored) {
    requireFailed(stored.execution);
    // The state is checked again inside the transaction. Answering the proposal also restarts the workflow, and
    // somebody may have answered since the check above.
    await relaunch(backend, stored, async (now) => requireFailed(now.execution));
  },
};

/**
 * Answers the proposal of the session `name`. `id` is the execution that waits for the answer, and is used in error
 * messages.
 */
export async function answerPlans(backend: Backend, id: string, name: string, answer: Answer): Promise<void> {
  const { reject, revise, comment } = answer;
  if (answer.decisions !== undefined)
    throw badInput(`${id} has plans, not findings. Use --choose, --revise or --reject.`);
  const { proposal } = await readSession(await backend.store(), name);
  const version = answer.version ?? impliedVersion(proposal, `oncely show ${id}`);
  if (reject) await sendAnswer(backend, name, PLAN.reject, { version, comment });
  else if (revise !== undefined) await sendAnswer(backend, name, PLAN.revise, { version, comment: revise });
  else if (answer.plan === undefined && proposal?.state === 'waiting' && proposal.plans.length > 1)
    throw badInput(`There are ${proposal.plans.length} plans. Name one with --choose.`);
  else await sendAnswer(backend, name, PLAN.choose, { version, comment, plan: answer.plan ?? 1 });
}

async function sendAnswer(
  backend: Backend,
  name: string,
  verb: string,
  options: AnswerOptions & { plan?: number },
): Promise<PlanStatus> {
  const version =
    options.version ??
    impliedVersion((await readSession(await backend.store(), name)).proposal, 'oncely plan status');
  if (options.comment) await vouchFor(await backend.store(), name, options.comment);
  const work = await findWorkForSession(await backend.store(), name);
  if (work)
    await (await import('../work/renew-secrets.ts')).renewSecrets(await backend.store(), backend, work);
  return update(backend, name, verb, { ...options, version });
}

async function readPlanState(backend: Backend, { input }: StoredExecution): Promise<PlanState> {
  return readSession(await backend.store(), (input as PlanInput).session);
}

async function update<T>(backend: Backend, name: string, verb: string, argument: object = {}): Promise<T> {
  checkName('the session', name);
  const request = { name: verb, argument, updateId: randomUUID() };
  await backend.store();
  const { updatePlan } = await import('../engine/temporal-client.ts');
  for (let attempt = 1; ; attempt++) {
    try {
      return await backend.temporal((client, { taskQueue }) =>
        updatePlan<T>(client, taskQueue, name, request),
      );
    } catch (error) {
      // Temporal rejects an update that arrives just as the workflow ends. So any error that is not an OncelyError is
      // retried.
      if (error instanceof OncelyError || attempt === ATTEMPTS) throw error;
    }
  }
}
