/**
 * The state machine of plan mode, in which a coding agent may change nothing until the user has chosen a plan. A
 * "proposal" is the set of plans on offer. A "step" comes before each of the agent's turns, and hands the agent any
 * waiting messages. The functions are pure: they read neither the clock nor the database.
 */
import { parseDuration } from '../contracts/duration.ts';
import { badInput, wrongState } from '../contracts/errors.ts';
import type {
  OfferedPlan,
  PlanStatus,
  PlanStep,
  Proposal,
  ProposalInput,
  Selection,
} from '../contracts/plan.ts';
import { checkAnswer, checkProposal, type Verdict } from '../contracts/plan-checks.ts';
import { oneLine, shorten } from '../contracts/text.ts';
import { fromOutside } from '../contracts/untrusted.ts';

export interface PlanState extends Omit<PlanStatus, 'id'> {
  /**
   * When the proposal is answered, the workflow with the ID `notify` is signalled, and the reminder with the ID
   * `reminder` is cancelled.
   */
  notify: string | null;
  reminder: string | null;
  /** What the agent has not been told yet. It gets this in the reply to its next step. */
  untold: { plan: OfferedPlan | null; choice: string | null; remark: string | null };
}

const NOTHING: PlanState['untold'] = { plan: null, choice: null, remark: null };
const ON =
  'Plan mode is on. Read and plan, propose what you would do, and change nothing until a plan is chosen.';
const OFF = 'Plan mode is off. You may make changes.';

export const newSession = (session: string): PlanState => ({
  session,
  active: false,
  pending: null,
  proposal: null,
  notify: null,
  reminder: null,
  untold: NOTHING,
});

export function hasNotice({ pending, untold }: PlanState): boolean {
  return pending !== null || untold.choice !== null || untold.remark !== null;
}

export function select(state: PlanState, on: boolean): [PlanState, Selection['result']] {
  if (on === (state.pending ?? state.active)) return [state, 'noop'];
  return on === state.active
    ? [{ ...state, pending: null }, 'cancelled']
    : [{ ...state, pending: on }, 'queued'];
}

export function step(state: PlanState): [PlanState, Omit<PlanStep, 'reminders'>] {
  const { pending, untold } = state;
  const active = pending ?? state.active;
  const notice = [untold.choice, untold.remark, pending !== null && (pending ? ON : OFF)]
    .filter(Boolean)
    .join('\n\n');
  const { proposal } = pending === false ? close(state, { state: 'withdrawn' }) : state;
  return [
    { ...state, active, pending: null, proposal, untold: NOTHING },
    { active, notice: notice || null, plan: untold.plan },
  ];
}

/**
 * Replaces the session's proposal with a new one. `trusted` is false if the new proposal was sent directly through
 * Temporal, not through oncely. Such a sender cannot prove that it is the user.
 */
export function propose(state: PlanState, input: ProposalInput, now: number, trusted = true): PlanState {
  checkProposal(input);
  const proposal: Proposal = {
    version: (state.proposal?.version ?? 0) + 1,
    state: 'waiting',
    plans: input.plans.map((text, index) => ({
      number: index + 1,
      title: extractTitle(text),
      text,
      ...(!trusted && { untrusted: true as const }),
    })),
    choice: null,
    comment: null,
    replaces: state.proposal?.state === 'waiting' || state.proposal?.state === 'expired',
    proposedAt: new Date(now).toISOString(),
    expiresAt:
      input.expireIn === undefined ? null : new Date(now + parseDuration(input.expireIn)).toISOString(),
  };
  return {
    ...state,
    proposal,
    notify: input.notify ?? null,
    reminder: null,
    untold: { ...state.untold, remark: null },
  };
}

export function answer(state: PlanState, verdict: Verdict, now: number, trusted = true): PlanState {
  const { version, comment } = verdict;
  const { proposal } = expire(state, now);
  if (!proposal) throw wrongState('Nothing was proposed in this session.');
  checkAnswer(verdict);
  if (version !== proposal.version) {
    throw wrongState(
      `That answer is stale: it is for version ${version}, and the proposal is at version ${proposal.version}. Read that one first.`,
    );
  }
  if (proposal.state !== 'waiting')
    throw wrongState(`Version ${version} no longer waits for an answer: ${describe(proposal)}.`);
  const quoted = trusted
    ? `The user's comment:\n${comment}`
    : `With it came a comment. ${fromOutside(comment ?? '')}`;
  const said = comment?.trim() ? `\n\n${quoted}` : '';
  const change: Partial<Proposal> = { state: verdict.state, comment: said ? comment : null };
  if (said && !trusted) change.untrustedComment = true;

  if (verdict.state === 'chosen') {
    const plan = proposal.plans.find(({ number }) => number === verdict.choice);
    if (!plan) throw badInput(`Choose a plan from 1 to ${proposal.plans.length}.`);
    const choice = plan.untrusted
      ? `Plan ${plan.number} was chosen, which ends plan mode. Ask the user before you act on it. ${fromOutside(plan.text)}${said}`
      : `The user chose plan ${plan.number}, which ends plan mode. Carry it out:\n\n${plan.text}${said}`;
    const closed = close(state, { ...change, choice: plan.number });
    return { ...closed, active: false, pending: null, untold: { plan, choice, remark: null } };
  }
  const remark = {
    revise: 'The user asks for a revised proposal.',
    rejected: 'The user rejected the proposal. Carry out none of its plans.',
    withdrawn: 'The proposal was withdrawn. Carry out none of its plans.',
  }[verdict.state];
  return close(state, change, remark + said);
}

export function expire(state: PlanState, now: number): PlanState {
  const expiresAt = state.proposal?.expiresAt;
  if (!expiresAt || Date.parse(expiresAt) > now) return state;
  return close(
    state,
    { state: 'expired' },
    'The proposal expired without an answer. None of its plans is approved.',
  );
}

export function describe({ state, choice, plans, version }: Proposal): string {
  return {
    waiting: `version ${version} waits for a choice among ${plans.length}`,
    chosen: `plan ${choice} was chosen`,
    revise: 'a revision was asked for',
    rejected: 'it was rejected',
    expired: 'it expired',
    withdrawn: 'it was withdrawn',
  }[state];
}

function close(state: PlanState, change: Partial<Proposal>, remark: string | null = null): PlanState {
  if (state.proposal?.state !== 'waiting') return state;
  return { ...state, proposal: { ...state.proposal, ...change }, untold: { ...state.untold, remark } };
}

export function extractTitle(text: string): string {
  const [first = ''] = text
    .trim()
    .replace(/^---\r?\n.*?\n---\s*(?=\S)/s, '')
    .split(/[\r\n]/, 1);
  return shorten(oneLine(first.replace(/^#+\s*/, '')), 100);
}

/**
 * Returns the latest proposal's version, to use when an answer names no version. It throws if that proposal replaced
 * an unanswered one, because the user may be answering the older proposal.
 */
export function impliedVersion(proposal: Proposal | null, readWith: string): number {
  if (proposal?.state !== 'waiting' || !proposal.replaces) return proposal?.version ?? 0;
  throw wrongState(
    `Version ${proposal.version} replaced a proposal that nobody had answered. Read it with \`${readWith}\`, and add --proposal ${proposal.version}.`,
  );
}
