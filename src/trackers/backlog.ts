import type { IssueRef } from '../contracts/issue.ts';
import type { Draft, Write } from './tracker.ts';

export interface OpenIssue extends IssueRef {
  title: string;
  labels: string[];
}

/** One adding of a label. */
export interface LabelRequest {
  /** The same in every home, and another each time that the label is added. */
  id: string;
  by?: string;
  /** A person with write access added it. */
  allowed: boolean;
  /** oncely added it, from a document that it filed. Such a label is never allowed. */
  fromSource?: boolean;
  /** Somebody without write access who has written on the issue since. Not `certain` where the tracker does not say who edited. */
  outsider?: { login: string; certain: boolean };
  /** The key of the write that claimed it. */
  claim?: string;
}

/** What takes requests of its own to learn about an issue. */
export interface Background {
  /** Absent if the tracker does not say who added the label. */
  request?: LabelRequest;
  /** The open ones, as `#12` or `OWNER/REPO#12`. */
  blockers: string[];
  tracking: boolean;
}

/** How far `changes` has come. Callers only keep it. */
export interface ChangeCursor {
  since?: number;
  etag?: string;
  /** When each issue in the last listing had changed. */
  seen?: Record<number, number>;
}

/** What a watch needs of a tracker. Errors are as for `Tracker`. */
export interface Backlog {
  /** The issues and pull requests that may have changed. While none does, this is one request. */
  changes(cursor: ChangeCursor | undefined): Promise<{ cursor: ChangeCursor; numbers: number[] | 'all' }>;
  labelled(label: string): Promise<OpenIssue[]>;
  /** Undefined once it is closed or gone. */
  openIssue(number: number): Promise<OpenIssue | undefined>;
  /** Throws `not_found`. */
  background(number: number, label: string | undefined): Promise<Background>;
  /** Says on the issue that the request is taken up, and returns whether this write was the first of any home to say so. */
  claim(write: Write, number: number, request: string, draft: Draft): Promise<boolean>;
}
