/** A run's entry as it is stored, with what was advised, decided, planned and done. Fields can only be added. */
import type { Problem } from '../contracts/errors.ts';
import type { CloseReason, IssueRef, StagedFile } from '../contracts/issue.ts';
import type { Action, Decision, Duplicate, Finding, Outcome, Similar } from '../contracts/issue-run.ts';
import type { Amendment, Membership, Snapshot } from '../contracts/issue-state.ts';

/** The digests by which a tracker knows a finding again. */
export interface Fingerprints {
  /** The finding itself: its own ID, else its title and text. */
  identity: string;
  /** This wording of it. */
  wording: string;
  /** Its title in its source, where that names one finding. */
  topic?: string;
  /** This wording, whatever its punctuation. */
  gist?: string;
  /** For a scanner's result: its rule, message, file and line. */
  position?: string;
  /** The same without the line. */
  kinds?: string[];
  /** What an earlier release may have filed it under. These are looked for, and never written. */
  former?: (Fingerprints & { holds?: 'less' | 'piece' })[];
}

export interface FingerprintedFinding extends Finding {
  fingerprints: Fingerprints;
  /** Set on an entry that changes an issue, and is no finding of a source. */
  change?: Change;
  /** What a person said of it in an earlier run. */
  answer?: Answer;
}

export type Change = { issue: IssueRef } & (
  | { kind: 'asked'; amend: Amendment }
  | { kind: 'departure'; set: string }
  /** `answers` names what is remembered of where its findings were sent. */
  | { kind: 'undo'; run: string; trace: Trace; answers: string[] }
);

/** It was sent to another target, or skipped as a duplicate. */
export interface Answer {
  to?: string;
  duplicateOf?: Duplicate;
}

/** What an undo compares. The body is a digest. */
export interface Aspects extends Pick<Snapshot, 'title' | 'body' | 'labels' | 'assignees' | 'milestone'> {
  state: 'open' | CloseReason;
  membership: Membership;
}

/** What an undo needs to know of an entry's writes. */
export interface Trace {
  created?: true;
  /** Where the issue itself was changed. Null if an earlier release did that, and kept no copy. */
  before?: Omit<Snapshot, 'comments'> | null;
  after?: Aspects;
  /** The digests of the run's comments on the issue. */
  comments?: string[];
  /** The keys that the same notes would derive again. */
  keys: string[];
}

export interface Advice {
  plan?: PlannedWrite;
  similar?: Similar[];
  duplicateOf?: Duplicate;
  secret?: string;
  /** The issue of a scanner's result that has a new fingerprint. Null if a like one is another result's. */
  match?: PlannedWrite['issue'] | null;
  /** For an issue that has left its set: the indexes of the findings that are likely duplicates of it. */
  rewordedAs?: number[];
}

export interface PlannedWrite {
  action: Action;
  issue?: IssueRef & { commentUrl?: string };
  /** The indexes of the findings whose words are written. */
  members: number[];
  amend?: Amendment;
  /** The URLs of comments. */
  remove?: string[];
  /** Tells this closing, reopening or undoing from the issue's others. Default: the entry itself. */
  occasion?: string;
  before?: Trace['before'];
  issueClosed?: CloseReason;
  warnings?: string[];
}

export interface Result {
  action: Action;
  issue: IssueRef | null;
  commentUrl?: string;
  issueClosed?: CloseReason;
  changed?: Amendment;
  removed?: string[];
  trace?: Trace;
  warnings: string[];
  /** Attachments that the tracker refused. */
  refused: StagedFile[];
  error?: Problem;
}

export interface FindingRecord {
  finding: FingerprintedFinding;
  advice?: Advice;
  decision?: Decision;
  /** Saved before the first write to a remote tracker, so that a later attempt finishes the same writes. */
  plan?: PlannedWrite;
  outcome?: Outcome | 'held';
  result?: Result;
}
