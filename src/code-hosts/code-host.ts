import type { IssueRef } from '../contracts/issue.ts';
import type { Draft, Write } from '../trackers/tracker.ts';

export interface PullRequest extends IssueRef {
  state: 'open' | 'merged' | 'closed';
  /** The branch that it would merge, that branch's commit, and the branch that it would go into. */
  head: string;
  commit: string;
  base: string;
  /** The tracker says that it conflicts with its base, or must be brought up to date with it. */
  behind: boolean;
}

export interface OpenPullRequest extends IssueRef {
  /** The issues that the pull request says it closes, or that its branch is named after. */
  issues: number[];
  /** True if the pull request comes from the branch of one of oncely's works. */
  byOncely: boolean;
}

/** A review, a comment or a failed check. */
export interface Feedback {
  /** An answer names this, so that every home knows what was answered. */
  fingerprint: string;
  /** Absent for a check. */
  author?: string;
  text: string;
}

/** What a work needs of a hosted tracker besides its issues. Errors are as for `Tracker`. */
export interface CodeHost {
  listOpen(): Promise<OpenPullRequest[]>;
  /** The open one from this branch of the repository itself. */
  from(head: string): Promise<PullRequest | undefined>;
  get(number: number): Promise<PullRequest>;
  /** Asks for `head` to be merged into `base`, which closes the issue `closes`. One that is open already serves. */
  open(write: Write, fields: { head: string; base: string; closes: number }, draft: Draft): Promise<IssueRef>;
  /** Closes the copies of this one, which a request that landed late has opened. */
  closeTwins(number: number): Promise<void>;

  /** The failed checks, and what people with write access wrote, that no comment of oncely's has answered. */
  unanswered(pullRequest: PullRequest): Promise<Feedback[]>;
  /** Comments on it. The draft's fingerprints count as answered from then on. */
  answer(write: Write, number: number, draft: Draft): Promise<void>;

  /** What people with write access wrote on an issue after the comment of this write, if it matches `pattern`. */
  repliesTo(write: Write, issue: number, pattern: RegExp): Promise<Required<Feedback>[]>;
  /** Addresses of an issue's pictures that need no token for a few minutes, where the tracker has such. */
  signedUrls(issue: number): Promise<string[]>;
}
