import type { Execution, State } from './execution.ts';
import type { IssueRef } from './issue.ts';
import type { Usage } from './work.ts';

/** Its input is `{}`: the label, the limits and the works' options are in the private store. `wake` is a signal to look now. */
export const WATCH = { workflow: 'watch', wake: 'wake' } as const;

/** A day is the last 24 hours. A limit holds back the next work, and stops none that runs. */
export interface WatchLimits {
  /** Works that run. One that waits for a choice or a review does not count. */
  atOnce: number;
  /** oncely's open pull requests in the repository, with those that its works are about to open. */
  pullRequests: number;
  worksPerDay: number;
  /** In US dollars, where the agent reports a cost. */
  costPerDay: number;
  /** This many failed works in a row pause the watch. */
  failures: number;
}

export type WaitReason =
  /** Nothing is in its way but the issues before it, or the watch's `hold`. */
  | 'ready'
  | 'blocked'
  | 'tracking'
  /** A work that this watch did not start is under way. */
  | 'has work'
  | 'has pull request'
  /** This request was taken up before, by another watch or machine. */
  | 'taken'
  /** Whoever added the label has no write access. */
  | 'not asked'
  /** Somebody without write access wrote on it after the label was added. */
  | 'changed'
  /** It could not be read, or not yet, or its work could not be started. */
  | 'error';

export interface QueuedIssue extends IssueRef {
  title: string;
  /** The label that gives its place in the queue. */
  priority?: string;
  reason: WaitReason;
  /** The reason in words, with what a person can do about it. */
  message: string;
  /** It waits until a person acts. */
  needsPerson: boolean;
  /** With `error`: when it is tried again. */
  retryAt?: string;
}

export type WatchOutcome =
  /** It runs, or waits for a slot, a usage limit's reset or a retry. */
  | 'running'
  /** Its plans wait for a choice. */
  | 'needs you'
  /** Its pull request is open, or without one, its change is committed. */
  | 'ready'
  | 'merged'
  | 'failed'
  /** It was cancelled, or its pull request was closed without a merge. */
  | 'stopped';

/** A work that a watch started. */
export interface WatchedWork {
  /** The work's own, for `show`, `log`, `retry` and `cancel`. */
  id: string;
  issue: IssueRef & { title: string };
  state: State;
  outcome: WatchOutcome;
  /** How far it is, or why it failed or stopped. It may quote the agent. */
  message: string;
  startedAt: string;
  /** Absent while the work is under way, as one that waits for its merge is. */
  endedAt?: string;
  pullRequest?: IssueRef;
  usage?: Usage;
  /** How often the watch has retried it after a failure that was not the agent's. */
  retries: number;
  /** When it next does so. */
  retryAt?: string;
}

/** Why no work starts, although an issue is ready. */
export interface WatchHold {
  reason: 'paused' | 'tracker' | 'usage limit' | Exclude<keyof WatchLimits, 'failures'>;
  message: string;
  /** Where the end is known. */
  until?: string;
}

/** What a watch would do now. A dry run gives this. */
export interface WatchQueue {
  target: string;
  /** A watch has a label, or else the issues that it was given. It ends once it is through with those. */
  label?: string;
  issues?: number[];
  /** The time between two looks at the tracker. */
  everyMs: number;
  limits: WatchLimits;
  /** The issues that have no work of this watch's yet, in the order in which they would get one. */
  queue: QueuedIssue[];
  hold?: WatchHold;
}

/** It is `running` while a work runs, `waiting` once it has paused itself, and otherwise `scheduled`. */
export interface Watch extends Execution, WatchQueue {
  kind: 'watch';
  agent: string;
  /** Where its works start: `--base`, or else the branch of the day on which the watch began. */
  base?: string;
  /** `hold` says why. */
  paused: boolean;
  /** The last look that the tracker answered. */
  lookedAt?: string;
  /** Oldest first. Of those that ended over a week ago, only the latest 100 stay. */
  works: WatchedWork[];
  /** Of all its works, ever. */
  usage?: Usage;
  /** What counts against each limit now. */
  used: Omit<WatchLimits, 'failures'>;
  /** Where the daily digest goes, and when it next does. */
  digest?: { to: string[]; nextAt: string };
}
