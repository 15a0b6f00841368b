/** Reads an agent session's plan state from the database, without loading Temporal's client or starting the engine. */

import { digest } from '../contracts/digest.ts';
import { badInput, wrongState } from '../contracts/errors.ts';
import { checkName, type PlanInput, type PlanStatus, type PlanStep } from '../contracts/plan.ts';
import { listExecutions, readExecution } from '../store/executions.ts';
import { readInbox } from '../store/inbox.ts';
import { listPlans, planId, readPlan, readReply } from '../store/plans.ts';
import type { Store } from '../store/store.ts';
import { findWorkForSession } from '../store/work-sessions.ts';
import { hasNotice, newSession, type PlanState } from './plan-state.ts';

export interface PlanGlance {
  active: boolean;
  pending: boolean | null;
  /** True if a notice or a reminder is waiting to be handed to the agent before its next turn. */
  news: boolean;
}

export async function readSession(store: Store, session: string): Promise<PlanState> {
  return (await readPlan<PlanState>(store, planId(checkName('the session', session)))) ?? newSession(session);
}

export function toPlanStatus({ session, active, pending, proposal }: PlanState): PlanStatus {
  return { id: planId(session), session, active, pending, proposal };
}

export async function readQuickStatus(store: Store, session: string): Promise<PlanGlance> {
  const state = await readSession(store, session);
  const news = hasNotice(state) || (await readInbox(store, { session, untaken: true, limit: 1 })).length > 0;
  return { active: state.active, pending: state.pending, news };
}

export const stepKey = (stepId: string): string => digest('step', checkName('the step ID', stepId));

/**
 * Returns the stored reply to a step, which is the agent's request for new messages before a turn. It returns
 * undefined if no step has used this ID.
 */
export async function readStep(store: Store, session: string, stepId: string): Promise<PlanStep | undefined> {
  return (await readReply<{ value: PlanStep }>(store, planId(session), stepKey(stepId)))?.value;
}

export async function soleSession(store: Store, purpose: 'answer' | 'mode' | 'status'): Promise<string> {
  const names: string[] = [];
  for (const { id } of purpose === 'mode'
    ? []
    : await listExecutions(store, { kind: 'plan', state: 'waiting' }))
    names.push(((await readExecution(store, id)).input as PlanInput).session);
  if (purpose !== 'answer' && names.length === 0) {
    for (const { session } of await listPlans<PlanState>(store))
      if (!(await findWorkForSession(store, session))) names.push(session);
  }
  const [first, second] = names;
  if (first && !second) return first;
  if (!first && purpose === 'answer') throw wrongState('No proposal waits for an answer.');
  const some = names
    .slice(0, 5)
    .map((name) => JSON.stringify(name))
    .join(', ');
  throw badInput(
    first
      ? `Name the session with --session. There are ${names.length}, such as ${some}.`
      : 'Name the session with --session.',
  );
}
