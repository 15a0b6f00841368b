/**
 * The stored form of one entry in a run of `oncely file` or a similar command. An entry is a finding (a problem or
 * task read from a source document) or a change to an existing issue. It is stored with what the tracker comparison
 * found, the review decision, the planned write and the result. Old rows must stay readable, so fields can only be
 * added.
 */
import type { Problem } from '../contracts/errors.ts';
import type { CloseReason, IssueRef, StagedFile } from '../contracts/issue.ts';
import type { Action, Decision, Duplicate, Finding, Outcome, Similar } from '../contracts/issue-run.ts';
import type { Amendment, Membership, Snapshot } from '../contracts/issue-state.ts';

/** The digests by which oncely recognises a finding that is already on a tracker. */
export interface Fingerprints {
  /**
   * Identifies the finding. If the finding has a unique ID, this is made from the ID. If it has a short ID such as
   * `F-1`, this is made from the ID and the title. Otherwise it is made from the text.
   */
  identity: string;
  /** Identifies the finding's exact text. */
  wording: string;
  /**
   * Identifies the finding by its source and title. It is set only if no other finding in the source has that title.
   */
  topic?: string;
  /** Identifies the text, ignoring punctuation and the case of ordinary words. */
  gist?: string;
  /** Identifies the text, ignoring line numbers and package versions. It is set only if the text has any. */
  steady?: string;
  /** A digest of a short ID such as `F-1`, which unrelated findings may also have. */
  shortId?: string;
  /** Identifies a scanner's result by its rule, message, file and line. */
  position?: string;
  /** These identify a scanner's result by its rule, message and file, without the line. */
  kinds?: string[];
  /**
   * A fixed marker, set on each finding from a table whose file ends in a line break. If a later version of the file
   * lacks the line break, that version is probably truncated.
   */
  ending?: string;
  /**
   * The fingerprints that an earlier release may have filed the finding under. oncely searches for them, but never
   * writes them.
   */
  former?: FormerFingerprints[];
}

export interface FormerFingerprints extends Fingerprints {
  /**
   * Says how much of the finding the earlier release filed under these fingerprints. `less` means that the text ended
   * earlier, and `piece` means a single section or item of it. Default: the whole finding.
   */
  holds?: 'less' | 'piece';
}

export interface FingerprintedFinding extends Finding {
  fingerprints: Fingerprints;
  /** The index of the finding's document among the run's documents, from 0. */
  document?: number;
  /** Set if this entry is a change to an existing issue, and not a finding from a source. */
  change?: Change;
  /** The answer that a person gave for this finding in an earlier review. */
  answer?: Answer;
}

export type Change = { issue: IssueRef } & (
  | { kind: 'asked'; amend: Amendment }
  | { kind: 'departure'; set: string }
  /** `answers` lists the keys of the remembered review answers that the undo must forget. */
  | { kind: 'undo'; run: string; trace: Trace; answers: string[] }
);

/** A remembered review answer: the finding was sent to another tracker, or skipped as a duplicate. */
export interface Answer {
  to?: string;
  duplicateOf?: Duplicate;
}

/** The fields of an issue that an undo compares. `body` holds a digest of the body. */
export interface Aspects extends Pick<Snapshot, 'title' | 'body' | 'labels' | 'assignees' | 'milestone'> {
  state: 'open' | CloseReason;
  membership: Membership;
}

/** What an undo needs to know about the writes that were made for one entry. */
export interface Trace {
  created?: true;
  /** The issue before the run changed it. Null if an earlier release made the change, since it kept no copy. */
  before?: Omit<Snapshot, 'comments'> | null;
  after?: Aspects;
  /** The digests of the run's comments on the issue. */
  comments?: string[];
  /**
   * The idempotency keys of the writes that would get the same key if the same document were filed again. An undo
   * retires these keys, so that such writes are not ignored as repeats.
   */
  keys: string[];
}

export interface Advice {
  plan?: PlannedWrite;
  similar?: Similar[];
  duplicateOf?: Duplicate;
  secret?: string;
  /**
   * The issue that was matched to this finding although the finding's fingerprints have changed. Null if all similar
   * issues belong to other findings.
   */
  match?: Match | null;
  /**
   * True if this finding may be a rewording of an earlier one: it resembles an issue whose own finding is no longer in
   * the report that `--sync` read.
   */
  rewords?: true;
  /**
   * Used when this entry would close an issue because its finding is gone from the `--sync` report. It holds the
   * indexes of new findings that look like a rewording of that issue.
   */
  rewordedAs?: number[];
  /**
   * True if `--sync` would close this issue, but oncely does not know which repository or folder the issue was filed
   * from. Closing it then needs approval, since it may come from an unrelated report with the same `--sync` name.
   */
  unclaimed?: true;
}

export interface Match extends IssueRef {
  commentUrl?: string;
  /**
   * True if the finding's text has changed in more than line numbers or versions. The new text is then posted as a
   * comment.
   */
  changed?: true;
}

export interface PlannedWrite {
  action: Action;
  issue?: IssueRef & { commentUrl?: string };
  /** The indexes of the findings whose text is posted. */
  members: number[];
  amend?: Amendment;
  /** The URLs of the comments to delete. */
  remove?: string[];
  /**
   * A value that is added to the idempotency key. It distinguishes this close, reopen or undo from others on the same
   * issue. Default: the run's ID and the entry's index.
   */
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
  /** The plan is saved before the first write to a remote tracker, so that a later attempt finishes the same writes. */
  plan?: PlannedWrite;
  outcome?: Outcome | 'held';
  result?: Result;
}
