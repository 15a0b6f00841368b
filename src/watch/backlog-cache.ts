/** What a watch knows of the tracker. It is read once, and after that only where something has changed. */

import type { OpenPullRequest } from '../code-hosts/code-host.ts';
import { codeHostOf } from '../code-hosts/open.ts';
import { OncelyError } from '../contracts/errors.ts';
import { NotYet } from '../store/once.ts';
import type { Store } from '../store/store.ts';
import { TrackerNotes } from '../store/tracker-notes.ts';
import type { Background, Backlog, ChangeCursor, OpenIssue } from '../trackers/backlog.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { nextAttemptTime } from './limits.ts';
import { isUnread, sortByPriority } from './queue.ts';
import type { Scope } from './record.ts';

export interface Candidate extends OpenIssue {
  background?: Background;
  error?: string;
  /** How many reads in a row have failed. */
  failures?: number;
  /** When it is read again, even if it has not changed. */
  dueAt?: number;
}

export interface BacklogCache {
  cursor?: ChangeCursor;
  issues: Candidate[];
  pullRequests: OpenPullRequest[];
}

/** No listing tells that a blocker in another repository was closed. */
const READ_AGAIN_MS = 3600_000;

export const emptyCache = (): BacklogCache => ({ issues: [], pullRequests: [] });

/** Where a watch keeps its `cache` and the time `lookedAt`, which change too often for its details. */
export const watchNotes = (store: Store, id: string): TrackerNotes => new TrackerNotes(store, `watch ${id}`);

/**
 * Brings `cache` up to date, in the queue's order. Issues that it has not reached after `timeLimitMs` stay unread. If it
 * throws, what it has read stays.
 */
export async function refreshCache(
  cache: BacklogCache,
  tracker: Tracker,
  scope: Scope,
  timeLimitMs = Number.POSITIVE_INFINITY,
): Promise<void> {
  const { backlog } = tracker;
  const { cursor, numbers } = await backlog.changes(cache.cursor);
  if (numbers === 'all' || numbers.length > 0) {
    const changed = new Set(numbers === 'all' ? [] : numbers.map((number) => `#${number}`));
    const known = new Map(cache.issues.map((issue) => [issue.number, issue]));
    const holds = ({ number, background }: Candidate): boolean =>
      numbers !== 'all' && ![`#${number}`, ...(background?.blockers ?? [])].some((name) => changed.has(name));
    const issues = (await listOpenIssues(backlog, scope)).map((issue) => {
      const before = known.get(issue.number);
      // One that cannot be read keeps its back-off.
      return before && (holds(before) || before.error) ? { ...before, ...issue } : issue;
    });
    Object.assign(cache, { issues, pullRequests: (await codeHostOf(tracker)?.listOpen()) ?? [] });
  }
  cache.cursor = cursor;

  const deadline = Date.now() + timeLimitMs;
  for (const issue of sortByPriority(cache.issues)) {
    if (Date.now() > deadline) return;
    if (isUnread(issue) || (issue.dueAt ?? Infinity) <= Date.now())
      await readBackground(backlog, issue, scope);
  }
}

/** Changes `issue`, also when it throws NotYet: a later look then passes over an issue that the tracker keeps failing on. */
export async function readBackground(backlog: Backlog, issue: Candidate, { label }: Scope): Promise<void> {
  try {
    const background = await backlog.background(issue.number, label);
    const dueAt = background.blockers.length > 0 ? Date.now() + READ_AGAIN_MS : undefined;
    Object.assign(issue, { background, dueAt, error: undefined, failures: undefined });
  } catch (error) {
    const isPause = error instanceof NotYet;
    if (!(isPause || error instanceof OncelyError)) throw error;
    const { failures = 0 } = issue;
    const dueAt = nextAttemptTime(failures, Date.now(), isPause ? error.until : undefined);
    Object.assign(issue, { background: undefined, dueAt, error: error.message, failures: failures + 1 });
    if (isPause) throw error;
  }
}

async function listOpenIssues(backlog: Backlog, { label, issues = [] }: Scope): Promise<OpenIssue[]> {
  if (label !== undefined) return backlog.labelled(label);
  const open = [];
  for (const number of issues) open.push(await backlog.openIssue(number));
  return open.filter((issue) => issue !== undefined);
}

export const ownPullRequests = ({ pullRequests }: BacklogCache): number[] =>
  pullRequests.filter(({ byOncely }) => byOncely).map(({ number }) => number);
