/**
 * The workflow for plan mode, in which a coding agent may change nothing until the user has chosen a plan. A
 * "proposal" is the set of plans that the agent offers.
 */

import {
  allHandlersFinished,
  condition,
  continueAsNew,
  currentUpdateInfo,
  defineUpdate,
  getExternalWorkflowHandle,
  log,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  startChild,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import type { PlanActivities, PlanRequest, PlanSummary, Reply } from '../activities/plan.ts';
import { checkName, PLAN, type PlanInput } from '../contracts/plan.ts';
import { checkAnswer, checkProposal } from '../contracts/plan-checks.ts';
import { REMINDER } from '../contracts/reminder.ts';
import { confirmCancel, withDeferredCancel } from './cancellation.ts';
import { LOCAL, REPEATABLE } from './options.ts';
import { report } from './report.ts';
import { UpdateQueue, validate } from './update-queue.ts';

const { admitPlan, retirePlan } = proxyLocalActivities<PlanActivities>(LOCAL);

// This is a regular activity, not a local one, so that an update is in Temporal's history before it changes the
// database. Otherwise a crash could save a choice without anybody being notified.
const { changePlan } = proxyActivities<PlanActivities>(REPEATABLE);

const IDLE_MS = 10 * 60_000;
const LONGEST_HISTORY = 500;

/**
 * The input fields of all the updates below, in one type. Any Temporal client can send an update, so the actual values
 * may not have these types.
 */
type Fields = { stepId: string; plans: string[]; version: number; plan: number; comment?: string };

const UPDATES: [name: string, description: string, request: (input: Fields) => PlanRequest][] = [
  [PLAN.on, 'Turn plan mode on at the next step.', () => ({ type: 'select', on: true })],
  [PLAN.off, 'Turn plan mode off at the next step.', () => ({ type: 'select', on: false })],
  [PLAN.step, 'For the agent. Input: {"stepId": "…"}', ({ stepId }) => ({ type: 'step', stepId })],
  [PLAN.propose, 'For the agent. Input: {"plans": ["…"]}', (proposal) => ({ type: 'propose', proposal })],
  [
    PLAN.choose,
    'Input: {"version": 1, "plan": 2}',
    ({ version, plan, comment }) => ({
      type: 'answer',
      verdict: { state: 'chosen', version, choice: plan, comment },
    }),
  ],
  [PLAN.revise, 'Input: {"version": 1, "comment": "…"}', (input) => decline('revise', input)],
  [PLAN.reject, 'Input: {"version": 1}', (input) => decline('rejected', input)],
  [PLAN.withdraw, 'Input: {"version": 1}', (input) => decline('withdrawn', input)],
];

function decline(
  state: 'revise' | 'rejected' | 'withdrawn',
  { version, comment }: Pick<Fields, 'version' | 'comment'>,
): PlanRequest {
  return { type: 'answer', verdict: { state, version, comment } };
}

/**
 * Rejects malformed input. It does not check that an answer is for the current proposal. That is checked later,
 * against the database.
 */
function checkRequest(request: PlanRequest): void {
  if (request.type === 'step') checkName('the step ID', request.stepId);
  if (request.type === 'propose') checkProposal(request.proposal);
  if (request.type === 'answer') checkAnswer(request.verdict);
}

/**
 * The workflow that makes all changes to one agent session's plan mode and proposals. It ends when idle. The next
 * update starts it again, with the state from the database.
 */
export async function plan(input: PlanInput): Promise<void> {
  const session = input?.session;
  const idleMs = Number(input?.idleMs) > 0 ? Number(input.idleMs) : IDLE_MS;
  const updates = new UpdateQueue();
  let outlook: PlanSummary | undefined;

  async function show(next: PlanSummary): Promise<void> {
    const changed = JSON.stringify(next) !== JSON.stringify(outlook);
    outlook = next;
    if (changed) await report(next.status, next.markdown);
  }

  async function apply(requestId: string, request: PlanRequest): Promise<unknown> {
    const reply = await changePlan(session, requestId, request);
    await show(reply.outlook);
    await announce(reply);
    return reply.value;
  }

  for (const [name, description, request] of UPDATES) {
    const handle = (fields?: Fields): Promise<unknown> => {
      const requestId = currentUpdateInfo()?.id ?? uuid4();
      return updates.ask(async () => apply(requestId, request(fields ?? ({} as Fields))));
    };
    const validator = (fields?: Fields): void =>
      validate(() => checkRequest(request(fields ?? ({} as Fields))));
    setHandler(defineUpdate<unknown, [Fields?]>(name), handle, { description, validator });
  }

  const unfinished = await withDeferredCancel(async (cancelled) => {
    await show(await admitPlan(session));
    const woken = (): boolean => updates.waiting || cancelled();
    for (;;) {
      await condition(() => updates.waiting || allHandlersFinished());
      const { waiting } = outlook ?? {};
      const { historyLength, continueAsNewSuggested } = workflowInfo();

      if (updates.waiting) await updates.takeOne();
      else if (waiting && cancelled())
        await apply(uuid4(), decline('withdrawn', waiting)).catch(() => apply(uuid4(), expiry()));
      else if (!cancelled() && (historyLength > LONGEST_HISTORY || continueAsNewSuggested)) return true;
      else if (waiting?.expiresAt) {
        const { expiresAt } = waiting;
        if (!(await condition(woken, Math.max(expiresAt - Date.now(), 1)))) await apply(uuid4(), expiry());
      } else if (waiting) await condition(woken);
      else {
        if (!cancelled()) await condition(woken, idleMs);
        if (!updates.waiting) await retirePlan();
        if (!updates.waiting) return false;
      }
    }
  });
  await confirmCancel();
  if (unfinished) await continueAsNew<typeof plan>(input);
}

const expiry = (): PlanRequest => ({ type: 'expire', now: Date.now() });

/**
 * Tells other workflows about a change. If a proposal was answered, this signals the workflow that made it. It also
 * starts or cancels the reminder that asks the user to choose. The change is already saved, so a failure here is only
 * logged. The worker's periodic check wakes a workflow that missed its signal.
 */
async function announce({ closed, reminder }: Reply): Promise<void> {
  const results = await Promise.allSettled([
    closed?.notify && getExternalWorkflowHandle(closed.notify).signal(PLAN.answered, closed.answer),
    closed?.reminder && getExternalWorkflowHandle(closed.reminder).cancel(),
    reminder &&
      startChild(REMINDER.workflow, {
        workflowId: reminder.id,
        args: [reminder.input],
        parentClosePolicy: 'ABANDON',
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
      }),
  ]);
  for (const result of results) {
    if (result.status === 'rejected')
      log.warn('cannot pass on a change of the proposal', { reason: String(result.reason) });
  }
}
