/**
 * Builds the summary of a watch, for `oncely show` and for the daily digest. A watch starts a run of `oncely work`,
 * called a "work", for each labelled issue. The summary groups those runs and the queued issues into sections.
 */
import type { IssueRef } from './issue.ts';
import type { QueuedIssue, Watch, WatchedWork, WatchOutcome } from './watch.ts';
import { withVerdict } from './work.ts';

export interface DigestLine {
  issue: IssueRef & { title: string };
  /** The full line, with advice on what to do next. It may quote the agent, git or the tracker. */
  text: string;
  /** A short form that quotes no outside text, so it is safe to send as a notification. */
  brief: string;
}

const QUEUED: Record<QueuedIssue['reason'], string> = {
  ready: 'ready',
  blocked: 'blocked',
  tracking: 'tracks other issues',
  'has work': 'has a work',
  'has pull request': 'has a pull request',
  taken: 'was taken up before',
  'not asked': 'nobody with write access added the label',
  changed: 'an outsider wrote on it after the label was added',
  error: 'could not be read or started yet',
};

function workLine({
  id,
  issue,
  state,
  outcome,
  message,
  pullRequest,
  verdict,
  retryAt,
}: WatchedWork): DigestLine {
  const isDoubted = outcome === 'needs you' && state !== 'waiting';
  const isDelivered = isDoubted || outcome === 'ready' || outcome === 'merged';
  const link = isDelivered && pullRequest && withVerdict(pullRequest.url, verdict);
  const brief = link || (message.split(': ')[0] ?? '');
  if (link) return { issue, brief, text: isDoubted ? `${link}: oncely show ${id}` : link };
  if (retryAt) return { issue, brief, text: `to be tried again, as it ${message}` };
  const verb = state === 'waiting' ? 'review' : 'show';
  return { issue, brief, text: message.includes(id) ? message : `${message}: oncely ${verb} ${id}` };
}

export const queueLine = (issue: QueuedIssue): DigestLine => ({
  issue,
  text: issue.message,
  brief: QUEUED[issue.reason],
});

/** Returns the sections that are not empty. Within a section, the latest run comes first. */
export function buildSections({
  works,
  queue,
}: Pick<Watch, 'works' | 'queue'>): { heading: string; lines: DigestLine[] }[] {
  const having = (wanted: WatchOutcome): DigestLine[] =>
    works
      .filter(({ outcome }) => outcome === wanted)
      .reverse()
      .map(workLine);
  const sections = {
    Merged: having('merged'),
    'Ready for review': having('ready'),
    'Needs you': [...having('needs you'), ...queue.filter(({ needsPerson }) => needsPerson).map(queueLine)],
    Failed: having('failed'),
    Stopped: having('stopped'),
    Running: having('running'),
    'Still queued': queue.filter(({ needsPerson }) => !needsPerson).map(queueLine),
  };
  return Object.entries(sections).flatMap(([heading, lines]) => (lines.length > 0 ? { heading, lines } : []));
}

export function formatCost({ usage, used, works }: Watch): string | undefined {
  if (!usage) return works.length > 0 ? 'Cost: the agent has reported none.' : undefined;
  const tokens = `${usage.inputTokens.toLocaleString('en')} tokens in, ${usage.outputTokens.toLocaleString('en')} out`;
  if (usage.costUsd === undefined) return `Cost: the agent reports only tokens (${tokens}).`;
  return `Cost: $${used.costPerDay.toFixed(2)} in the last 24 hours, $${usage.costUsd.toFixed(2)} in all (${tokens}).`;
}
