/**
 * Works out why an issue was closed. Gitea has no field for that, and on any tracker people also say it with a label.
 */
import type { CloseReason } from '../../contracts/issue.ts';
import type { HostedIssue } from './api.ts';

/** The label that oncely adds for each reason. */
export const REASON_LABELS: Record<string, string> = { not_planned: 'wontfix', duplicate: 'duplicate' };

const NOT_PLANNED = /(?:^|[/:] ?)(?:won.?t.?(?:fix|do)|not.planned|invalid|false.positive)$/i;
const DUPLICATE = /(?:^|[/:] ?)duplicate$/i;

export function inferCloseReason(issue: HostedIssue): CloseReason | undefined {
  const { state, reason = 'completed', labels } = issue;
  if (state === 'open') return undefined;
  if (reason !== 'completed') return reason;
  if (labels.some(({ name }) => NOT_PLANNED.test(name))) return 'not_planned';
  return labels.some(({ name }) => DUPLICATE.test(name)) ? 'duplicate' : reason;
}
