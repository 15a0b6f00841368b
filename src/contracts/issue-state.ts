/**
 * The types that describe an existing issue, and changes to it. Values of these types are saved in the database, so
 * fields may be added but never removed or renamed.
 */
import type { CloseReason, Issue, IssueRef } from './issue.ts';

/**
 * The sets that an issue belongs to. A set is the group of issues that `--sync NAME` keeps up to date with a report.
 * Each set is stored as a hash of NAME.
 */
export interface Membership {
  /** The sets that contained the issue's finding when they were last synced. */
  sets: string[];
  /** The sets that once contained the issue's finding, and no longer do. */
  left: string[];
}

/** An issue's state, with the facts that decide whether it is closed or reopened. */
export interface Standing extends IssueRef, Membership, Pick<Issue, 'title' | 'state' | 'reason'> {
  /**
   * oncely keeps hidden data in the issue. This is the idempotency key of the last write to that data. The next
   * write's key is derived from it, so all machines arrive at the same key.
   */
  revision?: string;
  /** True if `oncely undo` withdrew the issue. No finding is matched or compared with it. */
  withdrawn?: true;
  /** True if the issue is on the local tracker that all projects share, and its project is unknown. */
  unclaimed?: true;
}

export interface Snapshot
  extends Standing,
    Pick<Issue, 'body' | 'labels' | 'assignees' | 'milestone' | 'comments'> {
  /** The fingerprints (hashes that identify a finding) in the issue's body. Those in its comments are not included. */
  fingerprints: string[];
  /** The labels that were copied from a filed document. A label no longer counts once a person adds it too. */
  sourceLabels?: string[];
}

/** A change to an issue. Any field that is left out stays as it is. */
export interface Amendment
  extends Partial<Pick<Snapshot, 'title' | 'body' | 'assignees' | 'milestone' | 'fingerprints'>> {
  state?: 'open' | CloseReason;
  addLabels?: string[];
  removeLabels?: string[];
  membership?: Membership;
  withdrawn?: true;
}
