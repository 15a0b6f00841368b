import type { IssueRef } from '../contracts/issue.ts';
import type { Draft, Write } from './tracker.ts';

/** What a work needs of a hosted tracker besides its issues. Errors are as for `Tracker`. */
export interface PullRequests {
  /** Asks for the pushed branch `head` to be merged into `base`, in this repository. */
  open(write: Write, head: string, base: string, draft: Draft): Promise<IssueRef>;
}
