/** What filing knows of an issue that exists, and how it changes one. Runs store these, so fields can only be added. */
import type { CloseReason, Issue, IssueRef } from './issue.ts';

/** Which sets of `--sync` an issue belongs to, each by a digest of its name. */
export interface Membership {
  /** The sets that had its finding when they were last synced. */
  sets: string[];
  /** The sets that its finding has left. */
  left: string[];
}

/** Where an issue stands in its life. */
export interface Standing extends IssueRef, Membership, Pick<Issue, 'title' | 'state' | 'reason'> {
  /** The key of oncely's last write to its marker. Two homes that see the same one derive the same next key. */
  revision?: string;
  /** It was filed by mistake, and no finding is taken for it or compared with it. */
  withdrawn?: true;
  /** It is on the tracker that all projects share, and nothing tells which of them it belongs to. */
  unclaimed?: true;
}

export interface Snapshot
  extends Standing,
    Pick<Issue, 'body' | 'labels' | 'assignees' | 'milestone' | 'comments'> {
  /** Those of its body, without its comments'. */
  fingerprints: string[];
  /** Those of its labels that came from a document, and that no person has given since. */
  sourceLabels?: string[];
}

/** Whatever is left out stays as it is. */
export interface Amendment
  extends Partial<Pick<Snapshot, 'title' | 'body' | 'assignees' | 'milestone' | 'fingerprints'>> {
  state?: 'open' | CloseReason;
  addLabels?: string[];
  removeLabels?: string[];
  membership?: Membership;
  withdrawn?: true;
}
