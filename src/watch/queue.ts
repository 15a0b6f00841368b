/** The queue's rules: the order of the issues, and why each waits. They read no clock, store or tracker. */

import type { OpenPullRequest } from '../code-hosts/code-host.ts';
import { digest } from '../contracts/digest.ts';
import { hasEnded } from '../contracts/execution.ts';
import type { QueuedIssue, WaitReason } from '../contracts/watch.ts';
import type { Candidate } from './backlog-cache.ts';
import { MAX_RETRIES } from './limits.ts';
import type { Scope, WatchDetails } from './record.ts';

/** All that bears on an issue besides the issue itself. */
export interface QueueInputs extends Pick<WatchDetails, 'works' | 'failedStarts'> {
  scope: Scope;
  pullRequests: OpenPullRequest[];
  /** The IDs of the works that are under way in this home, by their issue. */
  liveWorks: Map<number, string>;
  /** Which of the IDs that `deriveWorkId` gives the store has. */
  existing: Set<string>;
  now: number;
}

const RANKS = [
  /^(?:p0|critical|urgent|blocker|highest)$/,
  /^(?:p1|high|major)$/,
  /^(?:p2|medium|normal)$/,
  /^(?:p3|low|minor)$/,
  /^(?:p4|lowest|trivial)$/,
];

/** Reads `P1`, `high`, `priority: high`, `Priority/High`, `high-priority` and `priority 1`. Any other label ranks last. */
function rankPriority(label: string): number {
  const words = label.toLowerCase().replace(/[^a-z0-9]/g, '');
  const level = words
    .replace(/^(?:priority|prio|severity)|priority$/, '')
    .replace(/^\d$/, words.length > 1 ? 'p$&' : '');
  const rank = RANKS.findIndex((names) => names.test(level));
  return rank < 0 ? RANKS.length : rank;
}

const requestOf = ({ background }: Candidate, { label, asked }: Scope): string | undefined =>
  label === undefined ? asked : background?.request?.id;

/** One request has one work, whichever watch takes it up. */
export const deriveWorkId = (issue: Candidate, scope: Scope): string =>
  `issue-${issue.number}-${digest(scope.target, issue.number, requestOf(issue, scope)).slice(0, 12)}`;

/** The key of this home's claim on the request. */
export const deriveClaimKey = (issue: Candidate, scope: Scope): string =>
  digest('claim', requestOf(issue, scope), scope.queue);

export const isUnread = ({ background, error }: Candidate): boolean => !background && !error;

/** By priority, and then by number, which is by age. */
export function sortByPriority(issues: Candidate[]): Candidate[] {
  return issues
    .map((issue) => ({ issue, rank: Math.min(RANKS.length, ...issue.labels.map(rankPriority)) }))
    .sort((a, b) => a.rank - b.rank || a.issue.number - b.issue.number)
    .map(({ issue }) => issue);
}

/** It leaves out what the watch has taken up. */
export const buildQueue = (issues: Candidate[], inputs: QueueInputs): QueuedIssue[] =>
  sortByPriority(issues).flatMap((issue) => buildQueueEntry(issue, inputs) ?? []);

export function buildQueueEntry(issue: Candidate, inputs: QueueInputs): QueuedIssue | undefined {
  const { number, url, title, labels } = issue;
  const id = deriveWorkId(issue, inputs.scope);
  const isTakenUp = inputs.works.some(
    (work) => work.issue.number === number && (work.id === id || !hasEnded(work.state) || !issue.background),
  );
  if (isTakenUp) return undefined;
  const [priority] = labels
    .filter((label) => rankPriority(label) < RANKS.length)
    .sort((a, b) => rankPriority(a) - rankPriority(b));
  return { number, url, title, priority, ...explainWait(issue, id, inputs) };
}

type Wait = Pick<QueuedIssue, 'reason' | 'message' | 'needsPerson' | 'retryAt'>;

function explainWait(issue: Candidate, id: string, inputs: QueueInputs): Wait {
  const { scope, pullRequests, liveWorks, existing, failedStarts, now } = inputs;
  const { number, background, error, failures = 0, dueAt = now } = issue;
  const wait = (reason: WaitReason, message: string, needsPerson = false): Wait => ({
    reason,
    message,
    needsPerson,
  });
  const again = 'remove the label and add it again';

  const live = liveWorks.get(number);
  if (live) return wait('has work', `${live} works on it`);
  const pull = pullRequests.find(({ issues }) => issues.includes(number));
  if (pull) return wait('has pull request', `pull request #${pull.number} is open for it`);
  if (!background) {
    const message = error ? `it cannot be read: ${error}` : 'it has not been read yet';
    // It is still read now and then, but nobody should wait for that.
    if (failures > MAX_RETRIES) return wait('error', message, true);
    return { ...wait('error', message), retryAt: new Date(dueAt).toISOString() };
  }
  if (background.tracking) return wait('tracking', 'it tracks other issues');

  const { request, blockers } = background;
  if (scope.label !== undefined) {
    if (!request) return wait('not asked', `the tracker does not say who added the label; ${again}`, true);
    if (request.fromSource)
      return wait(
        'not asked',
        `the label came from a document, and no person gave it; read the issue, then ${again}`,
        true,
      );
    if (!request.allowed)
      return wait(
        'not asked',
        `${request.by || 'a deleted user'} added the label, and is no person with write access; ${again}`,
        true,
      );
    if (existing.has(id)) return wait('taken', `${id} has worked on it; for another attempt, ${again}`);
    if (request.claim && request.claim !== deriveClaimKey(issue, scope))
      return wait('taken', `another machine took it up; for another attempt, ${again}`);
    if (request.outsider) {
      const { login, certain } = request.outsider;
      const did = certain ? 'wrote on it' : 'may have edited it';
      return wait(
        'changed',
        `${login || 'a deleted user'} has no write access, and ${did} after the label was added; read it, then ${again}`,
        true,
      );
    }
  }
  if (blockers.length > 0) return wait('blocked', `blocked by ${blockers.join(', ')}`);

  const { message, retryAt } = failedStarts[id] ?? {};
  if (message === undefined || (retryAt ?? Infinity) <= now) return wait('ready', 'ready');
  return {
    ...wait('error', `its work could not be started: ${message}`, retryAt === undefined),
    retryAt: retryAt === undefined ? undefined : new Date(retryAt).toISOString(),
  };
}
