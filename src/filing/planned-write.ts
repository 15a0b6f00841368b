/** Decides what to write for a finding, from a person's decision and from what the tracker already has. */
import type { Decision } from '../contracts/issue-run.ts';
import type { MarkedFinding, Plan } from '../store/findings.ts';
import type { Located } from '../trackers/tracker.ts';
import { textMarks, wholeMarks } from './fingerprints.ts';

/** The marks that `planFor` needs located. */
export function marksToLocate(findings: MarkedFinding[]): string[] {
  return [...new Set(findings.flatMap((finding) => [...textMarks(finding), ...wholeMarks(finding)]))];
}

/** `guests` are the findings merged into this one. */
export function planFor(
  finding: MarkedFinding,
  guests: MarkedFinding[],
  decision: Decision | undefined,
  located: Map<string, Located>,
): Plan {
  const group = [finding, ...guests];
  const members = group.map(({ index }) => index);
  if (decision?.action === 'skip') return { action: 'skip', members };
  if (decision?.action && decision.issue) {
    return { action: decision.action, issue: { number: decision.issue, url: '' }, members };
  }

  const { identity, wording, topic } = finding.marks;
  const same = located.get(wording) ?? located.get(identity);
  const news = group.filter((member) => wholeMarks(member).some((mark) => !located.has(mark)));
  if (same && news.length === 0) return { action: 'none', issue: refOf(same), members };

  const onTopic = topic && decision?.action !== 'create' ? located.get(topic) : undefined;
  const earlier = same ?? (onTopic?.state === 'open' ? onTopic : undefined);
  if (!earlier) return { action: 'create', members };
  return {
    action: 'comment',
    issue: { number: earlier.number, url: earlier.url },
    members: news.map(({ index }) => index),
  };
}

const refOf = ({ number, url, commentUrl }: Located): Plan['issue'] => ({ number, url, commentUrl });
