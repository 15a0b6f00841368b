/**
 * The types with which filing describes and changes an existing issue. Runs store them, so fields can only be added.
 */
import type { CloseReason, Issue, IssueRef } from './issue.ts';

/** The `--sync` sets that an issue belongs to. Each set is given by a digest of its name. */
export interface Membership {
  /** The sets that contained the issue's finding when they were last synced. */
  sets: string[];
  /** The sets that the issue's finding has left. */
  left: string[];
}

/** An issue's state, with the facts that decide whether it is closed or reopened. */
export interface Standing extends IssueRef, Membership, Pick<Issue, 'title' | 'state' | 'reason'> {
  /**
   * The key of oncely's last write to the issue's hidden marker. Two machines that see the same revision derive the
   * same key for the next write.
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
  /** The fingerprints in the issue's body, without those in its comments. */
  fingerprints: string[];
  /** The labels that came from a document, and that no person has added since. */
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
