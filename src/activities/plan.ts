/**
 * The activities for plan mode. A session is one conversation with a coding agent. A proposal is the set of plans that
 * the agent offers the user to choose from.
 */

import { activityInfo, getClient } from '@temporalio/activity';
import { digest } from '../contracts/digest.ts';
import { badInput, OncelyError, problemOf, tolerate } from '../contracts/errors.ts';
import { PLAN, type PlanStatus, type ProposalInput } from '../contracts/plan.ts';
import type { Verdict } from '../contracts/plan-checks.ts';
import { updatePlan } from '../engine/temporal-client.ts';
import {
  applyRequest,
  listSession,
  type PlanRequest,
  type PlanSummary,
  type Reply,
  summarizeSession,
} from '../plans/apply.ts';
import { readSession } from '../plans/read.ts';
import { planId, unlistPlan } from '../store/plans.ts';
import { type Dependencies, executionId } from './execution.ts';

export type { PlanRequest, PlanSummary, Reply };

export type PlanActivities = ReturnType<typeof mainActivities>;

export function mainActivities({ store }: Dependencies) {
  return {
    admitPlan: (session: string) =>
      store.atomically(async () => {
        const state = await readSession(store, session);
        // Each session has one fixed workflow ID. A workflow with any other ID is refused, so that two workflows never
        // change the same session.
        if (planId(session) !== executionId())
          throw badInput(`This session's workflow must have the ID ${planId(session)}.`);
        if (state.proposal?.state === 'waiting') await listSession(store, state);
        return summarizeSession(state);
      }),

    changePlan: async (session: string, requestId: string, request: PlanRequest) => ({
      ...(await applyRequest(store, session, requestId, request)),
      outlook: summarizeSession(await readSession(store, session)),
    }),

    retirePlan: () => unlistPlan(store, executionId()),

    /**
     * Proposes plans for the workflow that calls this activity, because workflow code cannot send a Temporal update
     * itself. The calling workflow gets the signal `planAnswered` once the plans are answered. A retry of this
     * activity does not make a second proposal.
     */
    proposePlans: (session: string, proposal: Omit<ProposalInput, 'notify'>) =>
      update(session, PLAN.propose, { ...proposal, notify: executionId() }),

    answerProposal,
    withdrawProposal: (session: string, version: number) =>
      answerProposal(session, { state: 'withdrawn', version }),
  };
}

/** Answers a session's proposal. It does nothing if that version no longer waits for an answer. */
async function answerProposal(session: string, { state, ...fields }: Verdict): Promise<void> {
  const name = { chosen: PLAN.choose, revise: PLAN.revise, rejected: PLAN.reject, withdrawn: PLAN.withdraw }[
    state
  ];
  const plan = 'choice' in fields ? fields.choice : undefined;
  await update(session, name, { ...fields, plan }).catch(tolerate('wrong_state'));
}

async function update(session: string, name: string, argument: object): Promise<PlanStatus> {
  const { taskQueue, activityId } = activityInfo();
  try {
    const updateId = digest(executionId(), activityId, name, argument);
    return await updatePlan(getClient(), taskQueue, session, { name, argument, updateId });
  } catch (cause) {
    const { code, message } = problemOf(cause);
    throw code === 'internal' ? cause : new OncelyError(code, message);
  }
}
