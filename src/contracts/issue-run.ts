import type { Problem } from './errors.ts';
import type { Execution } from './execution.ts';
import type { CloseReason, IssueRef, StagedFile } from './issue.ts';

export const ISSUE_RUN = {
  workflow: 'issueRun',
  /** Takes an optional list of Decision, and files the run. */
  approve: 'approve',
  /** Skips every finding that is not filed yet. */
  reject: 'reject',
} as const;

/** The SDK leaves its request in the store and passes `{}`. Any Temporal client may pass notes instead. */
export interface IssueRunInput {
  /** Markdown, plain text or JSON findings, for the local tracker. Files that they mention are not read. */
  notes?: string;
  /** Files them without a review. */
  yes?: boolean;
  /** The notes are one finding. */
  one?: boolean;
  /** Set by the workflow itself when it continues as new. */
  resumed?: boolean;
}

export interface IssueRunResult {
  state: 'done' | 'failed' | 'cancelled';
  totals: Totals;
}

export const ACTIONS = ['create', 'comment', 'edit', 'status', 'merge', 'skip'] as const;
/** `none` is for a finding that the tracker already has. The rest come from `--key`, `--sync`, `issues` and `undo`. */
export type Action = (typeof ACTIONS)[number] | 'none' | 'close' | 'reopen' | 'label' | 'undo';

export const OUTCOMES = [
  'created',
  'commented',
  'edited',
  'reopened',
  'closed',
  'undone',
  'exists',
  'merged',
  'skipped',
  'failed',
] as const;
export type Outcome = (typeof OUTCOMES)[number];
/** `pending` counts the findings without an outcome. */
export type Totals = Record<Outcome | 'pending', number>;

/** What a person wants done with one finding. Whatever is left out keeps its default. */
export interface Decision {
  /** The finding's `index`. */
  finding: number;
  action?: (typeof ACTIONS)[number];
  /** For `comment`, `edit` and `status`: the issue's number. */
  issue?: number;
  /** For `merge`: the other finding's `index`. */
  into?: number;
  title?: string;
  text?: string;
  type?: string;
  priority?: string;
  /** These replace the finding's own. A type and a priority are still added. */
  labels?: string[];
  assignees?: string[];
  /** Another target, to which this finding goes from then on. Accepted from the SDK and the CLI only. */
  to?: string;
  /** Files it although it looks as if it holds a secret. Accepted from the SDK and the CLI only. */
  allowSecret?: boolean;
}

/**
 * Puts right how running text was split. Each list holds lines, such as `12` or `12-20`, as the `lines` of findings and
 * leftovers give them. With several sources, the source's name comes first: `notes.md:12-20`.
 * Filing the same source again remembers them.
 */
export interface Corrections {
  /** Takes in what was left out. */
  take?: string[];
  /** Leaves out what was taken for findings. */
  leaveOut?: string[];
  /** Splits a finding at its headings, items or paragraphs. */
  split?: string[];
  /** Makes one finding of a section that was split. */
  join?: string[];
  /** Starts again from this reading of a single source: 1 is the likeliest, 2 the next best. It drops earlier corrections. */
  reading?: number;
}

const CORRECTIONS = ['take', 'leaveOut', 'split', 'join', 'reading'] as const;

/** The corrections among some options, or undefined if there are none. */
export function correctionsIn(options: Corrections): Corrections | undefined {
  const given = CORRECTIONS.filter((name) => [options[name] ?? []].flat().length > 0);
  return given.length > 0 ? Object.fromEntries(given.map((name) => [name, options[name]])) : undefined;
}

/** A part of a reading that may be wrong. */
export interface Doubt {
  source: string;
  place: string;
  /** What is uncertain, and which flag settles it. */
  message: string;
  /** What decides it the other way, for `file` or `review`. */
  correction?: Corrections;
}

/** One thing to file. */
export interface Finding {
  /** Its position in the run, from 1. */
  index: number;
  /** The source's own ID for it. */
  id?: string;
  title: string;
  /** Verbatim. */
  text: string;
  /** With the type and the priority. */
  labels: string[];
  type?: string;
  priority?: string;
  assignees: string[];
  milestone?: string;
  /** It is closed once it is filed. */
  closed?: boolean;
  attachments: StagedFile[];
  /** Names of attachments that could not be read. */
  missing?: string[];
  source: string;
  place: string;
  /** Its lines in running text, as corrections name them. */
  lines?: string;
  heading?: string;
  /** One of the `doubts` is about it. */
  doubtful?: boolean;
}

export interface Similar extends IssueRef {
  title: string;
  state: 'open' | 'closed';
}

/** What a finding probably reports again: an issue, or an earlier finding of the same run. */
export interface Duplicate {
  title: string;
  /** Null until that finding is filed. */
  issue: IssueRef | null;
  /** For an issue that was there before the run. */
  state?: 'open' | 'closed';
  /** The earlier finding's `index`. */
  finding?: number;
}

/** An entry of a run. One whose action is `close`, `label` or `undo` is no finding of a source, and has its issue's title. */
export interface RunFinding extends Finding {
  /** What was done, or until then what will be. */
  action: Action;
  outcome: Outcome | null;
  issue: IssueRef | null;
  commentUrl?: string;
  /** Why its issue is closed, if it is and stays so. */
  issueClosed?: CloseReason;
  /** Set where a decision sent it to another target than the run's. */
  target?: string;
  decision?: Decision;
  /** Up to three existing issues, for a run that is reviewed. */
  similar: Similar[];
  /** A guess from its words, which alone never keeps it from being filed. */
  duplicateOf?: Duplicate;
  /** The kind of secret that it seems to hold. It is not filed until a person decides. */
  secret?: string;
  warnings: string[];
  error?: Problem;
}

/** A dry run that names its target or a set compares each finding with the tracker, and so has these fields too. */
export interface PreviewFinding
  extends Finding,
    Partial<Pick<RunFinding, 'action' | 'issue' | 'issueClosed' | 'similar' | 'duplicateOf' | 'target'>> {}

/** What reading the sources gave. */
export interface Preview<F extends Finding = PreviewFinding> {
  target: string;
  findings: F[];
  /** Text that belongs to no finding. */
  leftovers: { source: string; place: string; lines?: string; text: string }[];
  /** How the sources were split, and anything else that a person should know. */
  notes: string[];
  /** Empty when oncely is sure. */
  doubts: Doubt[];
  /** Which reading of a single source this is, where a person chose one. */
  reading?: number;
}

export interface IssueRun extends Execution, Preview<RunFinding> {
  kind: 'issueRun';
  /** The path of the audit log. */
  log: string;
  totals: Totals;
  /** The ID of the run that this one takes back. */
  undoes?: string;
}

/** A source as oncely read it. */
export interface SourceText {
  /** As `lines` names it. */
  name: string;
  /** The text that `lines` count in: for a docx, a PDF or a page, what was made of it. Null for a workbook. */
  text: string | null;
}

export function describeTotals(totals: Totals): string {
  const parts = Object.entries(totals).filter(([, count]) => count > 0);
  const words: Record<string, string> = { exists: 'already there', pending: 'not filed' };
  return parts.map(([name, count]) => `${count} ${words[name] ?? name}`).join(', ');
}

/** What will be done with a finding. */
export function actionWords({ action, issue, issueClosed, decision }: RunFinding): string {
  const number = `#${decision?.issue ?? issue?.number}${issueClosed ? ', which is closed' : ''}`;
  return {
    create: 'create an issue',
    comment: `comment on ${number}`,
    edit: `edit ${number}`,
    status: `update the Current Status of ${number}`,
    merge: `merge into finding ${decision?.into}`,
    close: `close ${number}`,
    reopen: `reopen ${number}`,
    label: `relabel ${number}`,
    undo: `take back what was done to ${number}`,
    skip: 'skip',
    none: `nothing: it is filed as ${number}`,
  }[action];
}
