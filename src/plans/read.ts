/** What the store alone says of a session. Nothing here loads Temporal's client or starts an engine. */

import { digest } from '../contracts/digest.ts';
import { checkName, type PlanStatus, type PlanStep } from '../contracts/plan.ts';
import { readInbox } from '../store/inbox.ts';
import { planId, readPlan, readReply } from '../store/plans.ts';
import type { Store } from '../store/store.ts';
import { hasNotice, newSession, type PlanState } from './plan-state.ts';

export interface PlanGlance {
  active: boolean;
  pending: boolean | null;
  /** A new step would get a notice or a reminder. */
  news: boolean;
}

export async function readSession(store: Store, session: string): Promise<PlanState> {
  return (await readPlan<PlanState>(store, planId(checkName('the session', session)))) ?? newSession(session);
}

export function statusOf({ session, active, pending, proposal }: PlanState): PlanStatus {
  return { id: planId(session), session, active, pending, proposal };
}

export async function glanceAt(store: Store, session: string): Promise<PlanGlance> {
  const state = await readSession(store, session);
  const news = hasNotice(state) || (await readInbox(store, { session, untaken: true, limit: 1 })).length > 0;
  return { active: state.active, pending: state.pending, news };
}

export const stepKey = (stepId: string): string => digest('step', checkName('the step ID', stepId));

/** What a step was told, if it has been taken. */
export async function readStep(store: Store, session: string, stepId: string): Promise<PlanStep | undefined> {
  return (await readReply<{ value: PlanStep }>(store, planId(session), stepKey(stepId)))?.value;
}
