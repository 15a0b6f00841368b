/** What a watch may spend, and how it backs off. These rules read no clock, store or tracker. */
import { hasEnded } from '../contracts/execution.ts';
import { plural } from '../contracts/text.ts';
import type { Watch, WatchHold } from '../contracts/watch.ts';
import type { FailedStart, Scope, WatchDetails, WorkSnapshot } from './record.ts';

const DAY_MS = 24 * 3600_000;
const FIRST_BACKOFF_MS = 10_000;
const LONGEST_BACKOFF_MS = 5 * 60_000;
/** For an interrupted work, and for one that cannot be started. */
export const MAX_RETRIES = 6;
const PAUSES_FORGIVEN = 2;

export const backoffMs = (earlier: number): number =>
  Math.min(FIRST_BACKOFF_MS * 2 ** earlier, LONGEST_BACKOFF_MS);

/** When the watch retries this work, if it does. */
export function nextRetryTime({
  state,
  interrupted,
  stopped,
  retries,
  endedAt = '',
}: WorkSnapshot): number | undefined {
  const isDue = state === 'failed' && interrupted && !stopped && retries < MAX_RETRIES;
  return isDue ? Date.parse(endedAt) + backoffMs(retries) : undefined;
}

export const isUnderWay = (work: WorkSnapshot): boolean =>
  !hasEnded(work.state) || nextRetryTime(work) !== undefined;

/** It needs an agent now, or will once a usage limit is reset. */
export const isActive = ({ state, awaitsMerge }: WorkSnapshot): boolean =>
  state === 'running' || (state === 'scheduled' && !awaitsMerge);

/** `until` is the tracker's own time for another try. That is all the wait at first, so a short pause costs an issue no place. */
export const nextAttemptTime = (earlier: number, now: number, until?: number): number =>
  until !== undefined && earlier < PAUSES_FORGIVEN ? until : Math.max(until ?? 0, now) + backoffMs(earlier);

export function countFailedStart(
  { count = 0 }: Partial<FailedStart> = {},
  message: string,
  now: number,
  until?: number,
): FailedStart {
  return {
    count: count + 1,
    message,
    retryAt: count < MAX_RETRIES ? nextAttemptTime(count, now, until) : undefined,
  };
}

export function measureUsage(
  scope: Scope,
  { works, openPullRequests }: WatchDetails,
  now: number,
): Watch['used'] {
  const isRecent = (time: string): boolean => Date.parse(time) > now - DAY_MS;
  const open = new Set(openPullRequests);
  for (const { pullRequest, fate } of works)
    if (pullRequest) open[fate ? 'delete' : 'add'](pullRequest.number);
  const coming = works.filter((work) => scope.pullRequest && !work.pullRequest && isUnderWay(work));
  // A work's cost has no times, so all of it counts until a day after the work last changed.
  const cost = works
    .filter(({ endedAt, seenAt }) => (endedAt ? isRecent(endedAt) : seenAt > now - DAY_MS))
    .reduce((sum, { usage }) => sum + (usage?.costUsd ?? 0), 0);
  return {
    atOnce: works.filter(isActive).length,
    pullRequests: open.size + coming.length,
    worksPerDay: works.filter(({ startedAt }) => isRecent(startedAt)).length,
    costPerDay: Number(cost.toFixed(6)),
  };
}

/** Why no new work may start now. A retry is no new work, so it adds no pull request and counts for no day. */
export function findHold(
  scope: Scope,
  details: WatchDetails,
  now: number,
  retry = false,
): WatchHold | undefined {
  const { paused, trouble, works } = details;
  const { limits } = scope;
  const at = (time: number): string => new Date(time).toISOString();
  if (paused)
    return { reason: 'paused', message: paused.because ? `paused, as ${paused.because}` : 'paused' };
  if (trouble) return { reason: 'tracker', message: trouble.message, until: at(trouble.until) };

  const reset = Math.max(...works.map(({ resumesAt }) => (resumesAt ? Date.parse(resumesAt) : 0)));
  if (reset > now)
    return { reason: 'usage limit', message: 'the agent is at a usage limit', until: at(reset) };
  const used = measureUsage(scope, details, now);
  if (used.costPerDay >= limits.costPerDay)
    return {
      reason: 'costPerDay',
      message: `the limit of $${limits.costPerDay} a day is reached (--max-cost)`,
    };
  if (!retry && used.worksPerDay >= limits.worksPerDay) {
    const message = `the limit of ${plural(limits.worksPerDay, 'work')} a day is reached (--max-per-day)`;
    return {
      reason: 'worksPerDay',
      message,
      until: at(Date.parse(works.at(-limits.worksPerDay)?.startedAt ?? '') + DAY_MS),
    };
  }
  if (used.atOnce >= limits.atOnce)
    return {
      reason: 'atOnce',
      message: `the limit of ${plural(limits.atOnce, 'work')} at once is reached (--at-once)`,
    };
  if (!retry && scope.pullRequest && used.pullRequests >= limits.pullRequests) {
    const message = `the limit of ${plural(limits.pullRequests, 'open pull request')} is reached (--max-pull-requests)`;
    return { reason: 'pullRequests', message };
  }
  return undefined;
}

/**
 * Why the watch should pause itself. Works count in the order of their starts: failures tend to end first, and in the
 * order of their ends, scattered ones would seem to come in a row.
 */
export function whyPause(
  { limits }: Scope,
  { works, resumedAt = '', failedStarts, trouble }: WatchDetails,
): string | undefined {
  if (trouble && trouble.refusals >= limits.failures) return `the tracker refuses it: ${trouble.message}`;
  const givenUp = Object.values(failedStarts).filter(({ retryAt }) => retryAt === undefined);
  if (givenUp.length >= limits.failures)
    return `${plural(givenUp.length, 'work')} could not be started: ${givenUp.at(-1)?.message}`;

  let inRow = 0;
  for (const work of works.filter(({ startedAt, state }) => startedAt > resumedAt && state !== 'cancelled')) {
    inRow = work.state === 'failed' && !isUnderWay(work) ? inRow + 1 : 0;
    if (inRow === limits.failures)
      return `${plural(inRow, 'work')} in a row failed: ${work.error?.message ?? work.progress}`;
  }
  return undefined;
}
