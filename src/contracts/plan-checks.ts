/**
 * Checks the arguments of the Temporal updates that the `plan` workflow accepts. These checks run inside the workflow,
 * so they cannot read the database.
 */
import { parseDuration } from './duration.ts';
import { badInput } from './errors.ts';
import { PROPOSAL_BYTES, tooLarge } from './limits.ts';
import { checkName, type ProposalInput } from './plan.ts';

/**
 * The size limit of the user's comment on a plan. The comment reaches the agent in one reply with the chosen plan and
 * any reminders, and Temporal limits that reply to 2 MB.
 */
const COMMENT_BYTES = 64 * 1024;
const MAX_PLANS = 20;

const jsonBytes = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;

export function checkProposal(input: ProposalInput & { id?: string }): void {
  const { id, plans, remindIn, remindEvery, to, expireIn, notify } = input ?? {};
  if (!Array.isArray(plans) || plans.length === 0 || plans.length > MAX_PLANS)
    throw badInput(`Give 1 to ${MAX_PLANS} plans, such as {"plans": ["# First way"]}.`);
  const empty = plans.findIndex((plan) => typeof plan !== 'string' || !plan.trim());
  if (empty >= 0) throw badInput(`Plan ${empty + 1} has no text.`);
  if (jsonBytes(plans) > PROPOSAL_BYTES) throw tooLarge('The proposal', PROPOSAL_BYTES, 'Shorten its plans.');
  for (const duration of [remindIn, remindEvery, expireIn]) {
    if (duration !== undefined && parseDuration(duration) < 1000)
      throw badInput(`${duration} is too short. Give at least 1s.`);
  }
  if (to?.length && remindIn === undefined && remindEvery === undefined)
    throw badInput('--to goes with --remind-in or --remind-every.');
  if (id !== undefined) checkName("the proposal's ID", id);
  if (notify !== undefined && typeof notify !== 'string')
    throw badInput('Give "notify" as the ID of a workflow.');
}

/** An answer to one version of a proposal. */
export type Verdict = { version: number; comment?: string } & (
  | { state: 'chosen'; choice: number }
  | { state: 'revise' | 'rejected' | 'withdrawn' }
);

export function checkAnswer(verdict: Verdict): void {
  const { state, version, comment } = verdict;
  if (!Number.isInteger(version)) throw badInput('Name the version that you saw, such as {"version": 1}.');
  if (comment !== undefined && typeof comment !== 'string') throw badInput('Give the comment as text.');
  if (jsonBytes(comment ?? '') > COMMENT_BYTES) throw tooLarge('The comment', COMMENT_BYTES, 'Shorten it.');
  if (state === 'chosen' && !(Number.isInteger(verdict.choice) && verdict.choice >= 1))
    throw badInput('Choose a plan by its number. The first plan is number 1.');
  if (state === 'revise' && !comment?.trim()) throw badInput('Say what should be revised.');
}
