/** A person's answer to a proposal, whether it comes as flags or from the dialogue. */
import type { AnyExecution } from '../client/kinds.ts';
import { OncelyError } from '../contracts/errors.ts';
import type { Plan, Proposal } from '../contracts/plan.ts';
import type { Work } from '../contracts/work.ts';
import { type Context, showProgress } from './context.ts';

/** With no verdict, it chooses the only plan. */
export interface PlanVerdict {
  /** The version that the person read. */
  proposal?: number;
  choose?: number;
  revise?: string;
  reject?: boolean;
  comment?: string;
  detach?: boolean;
}

/** For an answer that names no version: the latest, unless the person may have read the one that it replaced. */
export function impliedVersion(proposal: Proposal | null, readWith: string): number {
  if (proposal?.state !== 'waiting' || !proposal.replaces) return proposal?.version ?? 0;
  throw new OncelyError(
    'wrong_state',
    `Version ${proposal.version} replaced a proposal that nobody had answered. Read it with \`${readWith}\`, and add --proposal ${proposal.version}.`,
  );
}

export async function answerPlans(
  context: Context,
  { id, session, proposal }: Work | Plan,
  { proposal: named, choose, revise, reject, comment, detach }: PlanVerdict,
): Promise<AnyExecution> {
  const { oncely } = context;
  const version = named ?? impliedVersion(proposal, `oncely show ${id}`);
  if (reject) await oncely.plan(session).reject({ version, comment });
  else if (revise !== undefined) await oncely.plan(session).revise({ version, comment: revise });
  else if (choose || proposal?.state !== 'waiting' || proposal.plans.length === 1)
    await oncely.plan(session).choose({ version, comment, plan: choose ?? 1 });
  else
    throw new OncelyError('bad_input', `There are ${proposal.plans.length} plans. Name one with --choose.`);
  return detach ? oncely.show(id) : oncely.wait(id, showProgress(context));
}
