import type { RunFinding } from '../../../contracts/issue-run.ts';
import type { Tone } from '../parts/labels.tsx';

export const isOpen = ({ outcome }: RunFinding): boolean => outcome === null;

/** It is not filed until a person says that it holds no secret. */
export const isHeld = ({ secret, decision, action }: RunFinding): boolean =>
  secret !== undefined && !decision?.allowSecret && action !== 'skip';

/** It changes an issue that exists, and can only be done or skipped. */
export const isChange = ({ action }: RunFinding): boolean => ['close', 'label', 'undo'].includes(action);

export function toneOf({ action, outcome }: RunFinding): Tone {
  if (outcome === 'failed') return 'bad';
  if (['skip', 'none', 'merge'].includes(action)) return 'plain';
  return outcome ? 'good' : 'accent';
}

/** What approving would do, as in "3 new issues, 1 comment". */
export function planWords(findings: RunFinding[]): string {
  const counts = new Map<string, number>();
  for (const finding of findings.filter(isOpen)) {
    const words = isHeld(finding) ? 'held as a secret' : COUNTED[finding.action];
    counts.set(words, (counts.get(words) ?? 0) + 1);
  }
  return [...counts].map(([words, count]) => `${count.toLocaleString('en')} ${words}`).join(', ');
}

const COUNTED: Record<RunFinding['action'], string> = {
  create: 'to create',
  comment: 'to add as a comment',
  edit: 'to replace an issue',
  status: 'to set as a status',
  merge: 'merged into another',
  skip: 'skipped',
  none: 'already there',
  close: 'to close',
  reopen: 'to reopen',
  label: 'to relabel',
  undo: 'to take back',
};
