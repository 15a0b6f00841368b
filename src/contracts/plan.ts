/**
 * The types of plan mode, in which an agent proposes plans and the user chooses one. A session is one conversation
 * with an agent. A step is a call of `plan step`, by which the agent collects the user's answer and any reminders.
 */
import { badInput } from './errors.ts';
import type { Execution } from './execution.ts';
import type { InboxEntry } from './reminder.ts';

/**
 * The names of the `plan` workflow and its updates. `answered` is a signal, sent to another workflow that has asked to
 * be told when a proposal is answered.
 */
export const PLAN = {
  workflow: 'plan',
  on: 'on',
  off: 'off',
  step: 'step',
  propose: 'propose',
  choose: 'choose',
  revise: 'revise',
  reject: 'reject',
  withdraw: 'withdraw',
  answered: 'planAnswered',
} as const;

export interface PlanInput {
  session: string;
  /**
   * The workflow ends once it has been idle for this long, with no call and no proposal waiting for an answer. The
   * session's state stays in the database. Default: 10 minutes.
   */
  idleMs?: number;
}

export interface ProposalInput {
  /** The plans to choose from, each in Markdown. A plan's first line is its title. */
  plans: string[];
  /** Reminds the user once after this duration, if there is no answer by then. Default: never. */
  remindIn?: string;
  /** Reminds the user at this interval until there is an answer. Default: never. */
  remindEvery?: string;
  /** The names of the channels that the reminder is sent to. Default: the inbox. */
  to?: string[];
  /** After this duration the proposal expires, with no plan chosen. Default: never. */
  expireIn?: string;
  /**
   * The ID of a workflow to notify when the proposal is answered, expires or is withdrawn. It gets the signal
   * `planAnswered` with a PlanAnswer.
   */
  notify?: string;
}

export interface OfferedPlan {
  /** The plan's number within its proposal, counting from 1. */
  number: number;
  title: string;
  text: string;
  /** True if the plan was sent directly to Temporal, bypassing oncely. Such a sender cannot be verified as the user. */
  untrusted?: true;
}

export type ProposalState =
  | 'waiting'
  | 'chosen'
  /** The user asked for a new proposal, and said in a comment what to change. */
  | 'revise'
  | 'rejected'
  | 'expired'
  /** The proposal was cancelled or replaced, or plan mode was turned off. */
  | 'withdrawn';

export interface Proposal {
  /**
   * The proposal's number within its session, counting from 1. Every answer must give this number, so that an answer
   * is never applied to a newer proposal by mistake.
   */
  version: number;
  state: ProposalState;
  plans: OfferedPlan[];
  /** The chosen plan's number. */
  choice: number | null;
  comment: string | null;
  /**
   * True if the comment was sent directly to Temporal, for example from its Web UI. Such a sender cannot be verified
   * as the user.
   */
  untrustedComment?: true;
  /** True if this proposal replaced an unanswered one, which was either still waiting or expired. */
  replaces: boolean;
  proposedAt: string;
  expiresAt: string | null;
}

export interface PlanAnswer {
  session: string;
  version: number;
  state: Exclude<ProposalState, 'waiting'>;
  plan: OfferedPlan | null;
  comment: string | null;
}

export interface PlanStatus {
  /** The ID of the session's plan workflow. */
  id: string;
  session: string;
  active: boolean;
  /** The value that `active` will take at the agent's next step, or null if no change of mode is queued. */
  pending: boolean | null;
  /** The session's latest proposal. */
  proposal: Proposal | null;
}

export interface Selection extends PlanStatus {
  /**
   * `queued` means that the mode changes at the next step, `cancelled` that a queued change was undone, and `noop` that
   * nothing changed.
   */
  result: 'queued' | 'cancelled' | 'noop';
}

export interface PlanStep {
  active: boolean;
  /** The text to add to the agent's prompt, such as a change of mode or the chosen plan. */
  notice: string | null;
  /** The plan that was chosen since the last step. */
  plan: OfferedPlan | null;
  reminders: InboxEntry[];
}

/**
 * An agent session's plan state, as `oncely show` returns it. It is available while a proposal waits for an answer,
 * and for a short time afterwards.
 */
export interface Plan extends Execution, PlanStatus {
  kind: 'plan';
}

const NAME_LENGTH = 1024;

/**
 * Validates a free-form name, such as a session's name or a step's ID. Any text of 1 to 1,024 characters is allowed.
 */
export function checkName(what: string, name: unknown): string {
  if (typeof name === 'string' && name !== '' && name.length <= NAME_LENGTH) return name;
  throw badInput(`Give ${what} as text of 1 to ${NAME_LENGTH} characters.`);
}
