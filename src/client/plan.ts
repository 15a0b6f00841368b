import { randomUUID } from 'node:crypto';
import { badInput, OncelyError } from '../contracts/errors.ts';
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
import { glanceAt, type PlanGlance, readSession, soleSession, statusOf } from '../plans/read.ts';
import type { StoredExecution } from '../store/executions.ts';
import { vouchFor } from '../store/vouched-texts.ts';
import { workOf } from '../store/work-sessions.ts';
import type { Backend } from './backend.ts';
import { type KindHandler, requireFailed } from './kind.ts';
import { relaunch, wakeForLiveWork } from './lifecycle.ts';

export interface ProposeOptions extends ProposalInput {
  /** In a session, the same ID returns the first answer, or refuses another proposal. Default: every call is a new version. */
  id?: string;
}

export interface AnswerOptions {
  /** The version that the person saw. Any other than the waiting one is refused. Default: the latest, unless it replaced one that nobody had answered. */
  version?: number;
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
  /**
   * The name of the only session that a call can mean: for an `answer`, the one whose proposal waits; for the `mode`,
   * the one that is no work's; for the `status`, the first of those that there is. Otherwise it throws `bad_input`.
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
        return statusOf(await readSession(await backend.store(), name));
      },
      glance: async () => glanceAt(await backend.store(), name),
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
    ...statusOf(await stateOf(backend, stored)),
    kind: 'plan',
  }),

  async cancel(backend, stored) {
    const { session: name, proposal } = await stateOf(backend, stored);
    await update(backend, name, PLAN.withdraw, { version: proposal?.version ?? 0 }).catch(
      (error: unknown) => {
        if (!(error instanceof OncelyError && error.code === 'wrong_state')) throw error;
      },
    );
  },

  async retry(backend, stored) {
    requireFailed(stored.execution);
    // An answer starts the session's workflow by itself, and may come first.
    await relaunch(backend, stored, async (now) => requireFailed(now.execution));
  },
};

/** Answers the proposal of the session `name`, for which the execution `id` waits. */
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
  const work = await workOf(await backend.store(), name);
  if (work)
    await (await import('../work/renew-secrets.ts')).renewSecrets(await backend.store(), backend, work);
  return update(backend, name, verb, { ...options, version });
}

async function stateOf(backend: Backend, { input }: StoredExecution): Promise<PlanState> {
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
      // An update that meets a workflow just as it ends is turned away.
      if (error instanceof OncelyError || attempt === ATTEMPTS) throw error;
    }
  }
}
