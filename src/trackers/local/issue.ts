/**
 * Applies changes to an issue of the local tracker: either new content (`Draft`), or changes to single fields
 * (`Amendment`).
 */

import { union } from '../../contracts/collections.ts';
import type { Amendment } from '../../contracts/issue-state.ts';
import type { LocalIssue } from '../../store/local-issues.ts';
import { withFooter } from '../text/body.ts';
import type { Draft } from '../write.ts';

export const hasLabel = (labels: string[], name: string): boolean =>
  labels.some((label) => label.toLowerCase() === name.toLowerCase());

export function rewritten(issue: LocalIssue, draft: Draft): LocalIssue {
  const { labels, sourceLabels = [] } = draft;
  const given = labels.filter((label) => !sourceLabels.includes(label));
  const unasked = [
    ...(issue.sourceLabels ?? []),
    ...sourceLabels.filter((label) => !hasLabel(issue.labels, label)),
  ];
  return {
    ...issue,
    title: draft.title,
    body: withFooter(draft.text, draft.footer),
    labels: union(issue.labels, labels),
    sourceLabels: unasked.filter((label) => !hasLabel(given, label)),
    assignees: union(issue.assignees, draft.assignees),
    milestone: draft.milestone ?? issue.milestone,
  };
}

export function amended(issue: LocalIssue, amendment: Amendment): LocalIssue {
  const { state, membership, withdrawn = issue.withdrawn, addLabels = [], removeLabels = [] } = amendment;
  const { title = issue.title, body = issue.body } = amendment;
  const { assignees = issue.assignees, milestone = issue.milestone } = amendment;
  const kept = issue.labels.filter((label) => !hasLabel(removeLabels, label));
  const removed = issue.labels.filter((label) => hasLabel(removeLabels, label));
  return {
    ...issue,
    ...(removed.length > 0 && { removedLabels: [...(issue.removedLabels ?? []), ...removed] }),
    ...{ title, body, assignees, milestone, withdrawn, ...membership },
    ...(state && (state === 'open' ? { state, reason: undefined } : { state: 'closed', reason: state })),
    labels: [...kept, ...addLabels.filter((label) => !hasLabel(kept, label))],
    sourceLabels: issue.sourceLabels?.filter((label) => !hasLabel([...addLabels, ...removeLabels], label)),
  };
}
