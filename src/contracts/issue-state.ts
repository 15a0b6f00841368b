/**
 * The types that describe an existing issue, and changes to it. Values of these types are saved in the database, so
 * fields may be added but never removed or renamed.
 */
import type { CloseReason, Issue, IssueRef } from './issue.ts';

/**
 * The sets that an issue belongs to. A set is the list of findings that `--sync NAME` keeps in step with the tracker.
 * Each set is stored as a digest of its name.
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
   * The idempotency key of oncely's last change to the hidden data that it keeps in the issue. Two machines that see
   * the same revision derive the same key for the next write.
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
