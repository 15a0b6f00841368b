/** What a watch knows of the tracker. It is read once, and after that only where something has changed. */
import { OncelyError } from '../contracts/errors.ts';
import type { Store } from '../store/store.ts';
import { TrackerNotes } from '../store/tracker-notes.ts';
import type { Background, Backlog, ChangeCursor, OpenIssue, OpenPullRequest } from '../trackers/backlog.ts';
import type { Scope } from './record.ts';

/** With neither `background` nor `error`, it has yet to be read. */
export interface Candidate extends OpenIssue {
  background?: Background;
  error?: string;
  readAt?: number;
}

export interface Survey {
  cursor?: ChangeCursor;
  issues: Candidate[];
  pullRequests: OpenPullRequest[];
}

/** No listing tells that a blocker in another repository was closed, or that an error has passed. */
const READ_AGAIN_MS = 3600_000;

export const emptySurvey = (): Survey => ({ issues: [], pullRequests: [] });

/** Where a watch keeps its `survey` and the time `lookedAt`, which change too often for its details. */
export const notesOf = (store: Store, id: string): TrackerNotes => new TrackerNotes(store, `watch ${id}`);

/** Brings `survey` up to date. If it throws, what it has read stays. The issues in `busy` are only listed. */
export async function updateSurvey(
  survey: Survey,
  backlog: Backlog,
  scope: Scope,
  busy: number[],
): Promise<void> {
  const { cursor, numbers } = await backlog.changes(survey.cursor);
  if (numbers === 'all' || numbers.length > 0) {
    const changed = new Set(numbers === 'all' ? [] : numbers.map((number) => `#${number}`));
    const known = new Map(survey.issues.map((issue) => [issue.number, issue]));
    const holds = ({ number, background }: Candidate): boolean =>
      numbers !== 'all' && ![`#${number}`, ...(background?.blockers ?? [])].some((name) => changed.has(name));
    const issues = (await listOf(backlog, scope)).map((issue) => {
      const before = known.get(issue.number);
      return before && holds(before) ? { ...before, ...issue } : issue;
    });
    Object.assign(survey, { issues, pullRequests: await backlog.openPullRequests() });
  }
  survey.cursor = cursor;

  for (const [place, issue] of survey.issues.entries()) {
    const { background, error, readAt = 0 } = issue;
    const isDue = error || background?.blockers.length ? Date.now() - readAt > READ_AGAIN_MS : !background;
    if (isDue && !busy.includes(issue.number))
      survey.issues[place] = await readCandidate(backlog, issue, scope);
  }
}

export async function readCandidate(
  backlog: Backlog,
  { number, url, title, labels }: OpenIssue,
  { label }: Scope,
): Promise<Candidate> {
  const issue = { number, url, title, labels, readAt: Date.now() };
  try {
    return { ...issue, background: await backlog.background(number, label) };
  } catch (error) {
    if (!(error instanceof OncelyError)) throw error;
    return { ...issue, error: error.message };
  }
}

async function listOf(backlog: Backlog, { label, issues = [] }: Scope): Promise<OpenIssue[]> {
  if (label !== undefined) return backlog.labelled(label);
  const open = [];
  for (const number of issues) open.push(await backlog.openIssue(number));
  return open.filter((issue) => issue !== undefined);
}

export const ownPullRequests = ({ pullRequests }: Survey): number[] =>
  pullRequests.filter(({ byOncely }) => byOncely).map(({ number }) => number);
