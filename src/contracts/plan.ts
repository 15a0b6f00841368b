import { badInput } from './errors.ts';
import type { Execution } from './execution.ts';
import type { InboxEntry } from './reminder.ts';

/** The `plan` workflow's type and updates, and the signal that it sends to a proposal's `notify`. */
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
  /** With no call and no waiting proposal for this long, the workflow ends. Its state stays. Default: 10 minutes. */
  idleMs?: number;
}

export interface ProposalInput {
  /** Markdown. A plan's first line is its title. */
  plans: string[];
  /** Reminds once after this duration, if there is no answer by then. Default: never. */
  remindIn?: string;
  /** Reminds at this interval until there is an answer. Default: never. */
  remindEvery?: string;
  /** The reminder's channels, by name. Default: the inbox. */
  to?: string[];
  /** After this duration nobody can choose, and nothing is chosen. Default: never. */
  expireIn?: string;
  /** The ID of a workflow that gets the signal `planAnswered`, with a PlanAnswer, once the proposal stops waiting. */
  notify?: string;
}

export interface OfferedPlan {
  /** From 1. */
  number: number;
  title: string;
  text: string;
  /** It came from a Temporal client with no access to the home. */
  untrusted?: true;
}

export type ProposalState =
  | 'waiting'
  | 'chosen'
  /** The person asked for another proposal, with a comment. */
  | 'revise'
  | 'rejected'
  | 'expired'
  /** It was cancelled or replaced, or plan mode was turned off. */
  | 'withdrawn';

export interface Proposal {
  /** Counts a session's proposals from 1. An answer names the version that it saw. */
  version: number;
  state: ProposalState;
  plans: OfferedPlan[];
  /** The chosen plan's number. */
  choice: number | null;
  comment: string | null;
  /** The comment came from a Temporal client with no access to the home, such as the Web UI. */
  untrustedComment?: true;
  /** It took the place of a proposal that nobody had answered: one that was still waiting, or had expired. */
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
  /** The workflow's ID. */
  id: string;
  session: string;
  active: boolean;
  /** The selection that the next step applies. */
  pending: boolean | null;
  /** The latest one. */
  proposal: Proposal | null;
}

export interface Selection extends PlanStatus {
  /** `cancelled`: it undid a pending selection. */
  result: 'queued' | 'cancelled' | 'noop';
}

export interface PlanStep {
  active: boolean;
  /** What to narrate. It holds the chosen plan's text. */
  notice: string | null;
  /** The plan that was chosen since the last step. */
  plan: OfferedPlan | null;
  reminders: InboxEntry[];
}

/** A session, as `oncely show` gives it while a proposal waits and shortly after. */
export interface Plan extends Execution, PlanStatus {
  kind: 'plan';
}

const NAME_LENGTH = 1024;

/** A session's name or a step's ID: any text. */
export function checkName(what: string, name: unknown): string {
  if (typeof name === 'string' && name !== '' && name.length <= NAME_LENGTH) return name;
  throw badInput(`Give ${what} as text of 1 to ${NAME_LENGTH} characters.`);
}
