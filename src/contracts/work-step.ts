import type { Status } from './execution.ts';
import type { Phase } from './work.ts';

/**
 * What a work's workflow does in one state: it shows the status, waits, and then has an activity conclude the step.
 * A step enters Temporal's history, so it holds no program, path or text of the issue.
 */
export interface Step {
  /** Without a phase, users go on seeing the one before. */
  phase?: Phase;
  /** A status that has ended, such as `done`, ends the workflow. */
  status?: Status;
  /** The words for the Current Status block on the issue. */
  issueStatus?: string;
  /** If it is set, the user is notified of the status, once for each value. */
  notice?: number;
  /** A comment to post on the issue. The step does not wait for it, unless it waits for `posts`. */
  post?: 'diagnosis' | 'summary';
  wait?: Wait;
}

export type Wait =
  /** Runs the state's command. With `slot`, it first queues behind other works of this home. */
  | { for: 'command'; slot: boolean }
  /** Offers the plans that this command wrote. */
  | { for: 'proposal'; command: string }
  | { for: 'choice'; version: number }
  | { for: 'pull request' }
  | { for: 'posts' }
  | { for: 'time'; until: number };

/** A work's steps are numbered, so that a late repeat of an activity can tell that its step is over. */
export type NumberedStep = Step & { number: number; phase: Phase };
