/** A run's entry as it is stored, with what was advised, decided, planned and done. Fields can only be added. */
import type { Problem } from '../contracts/errors.ts';
import type { CloseReason, IssueRef, StagedFile } from '../contracts/issue.ts';
import type { Action, Decision, Duplicate, Finding, Outcome, Similar } from '../contracts/issue-run.ts';
import type { Amendment, Membership, Snapshot } from '../contracts/issue-state.ts';

/** The digests by which a tracker knows a finding again. */
export interface Fingerprints {
  /** Names the finding itself: by its ID, by a short ID together with its title, or else by its words. */
  identity: string;
  /** Names this wording of the finding. */
  wording: string;
  /** Names its title within its source, where no other finding has that title. */
  topic?: string;
  /** Names this wording, whatever its punctuation and the case of its ordinary words. */
  gist?: string;
  /** Names its words without their line numbers and package versions, where it has any. */
  steady?: string;
  /** Names its short ID, such as `F-1`, which unrelated findings may have too. */
  shortId?: string;
  /** Names a scanner's result by its rule, message, file and line. */
  position?: string;
  /** Name a scanner's result by its rule, message and file. */
  kinds?: string[];
  /** Set on each row of a table whose file ends in a line break, so that a later file without one is known to be cut off. */
  ending?: string;
  /** What an earlier release may have filed it under. These are looked for, and never written. */
  former?: FormerFingerprints[];
}

export interface FormerFingerprints extends Fingerprints {
  /** An issue with these has `less` of the text than the finding, or only one `piece` of it. Default: it has all. */
  holds?: 'less' | 'piece';
}

export interface FingerprintedFinding extends Finding {
  fingerprints: Fingerprints;
  /** The position of its document among the run's, from 0. */
  document?: number;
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
  /** The issue of a finding whose fingerprints have changed. Null if an issue of its kind is another finding's. */
  match?: Match | null;
  /** The finding is a likely duplicate of an issue whose own finding is missing from the set. */
  rewords?: true;
  /** For an issue that has left its set: the indexes of the findings that are likely duplicates of it. */
  rewordedAs?: number[];
  /** For an issue that has left its set: it may belong to another project's set of that name. */
  unclaimed?: true;
}

export interface Match extends IssueRef {
  commentUrl?: string;
  /** The finding's words have changed, and not only its lines or versions, so they become a comment. */
  changed?: true;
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
