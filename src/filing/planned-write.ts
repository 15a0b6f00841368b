/** Decides what to write for a finding, from a person's decision and from what the tracker already has. */
import type { Decision } from '../contracts/issue-run.ts';
import type { FingerprintedFinding, PlannedWrite } from '../store/findings.ts';
import type { Located } from '../trackers/tracker.ts';
import { textFingerprints, wholeFingerprints } from './fingerprints.ts';

/** The fingerprints that `planWrite` needs located. */
export function fingerprintsToLocate(findings: FingerprintedFinding[]): string[] {
  return [
    ...new Set(findings.flatMap((finding) => [...textFingerprints(finding), ...wholeFingerprints(finding)])),
  ];
}

/** `merged` are the findings merged into this one. */
export function planWrite(
  finding: FingerprintedFinding,
  merged: FingerprintedFinding[],
  decision: Decision | undefined,
  located: Map<string, Located>,
): PlannedWrite {
  const group = [finding, ...merged];
  const members = group.map(({ index }) => index);
  if (decision?.action === 'skip') return { action: 'skip', members };
  if (decision?.action && decision.issue) {
    return { action: decision.action, issue: { number: decision.issue, url: '' }, members };
  }

  const { identity, wording, topic } = finding.fingerprints;
  const same = located.get(wording) ?? located.get(identity);
  const news = group.filter((member) =>
    wholeFingerprints(member).some((fingerprint) => !located.has(fingerprint)),
  );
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

const refOf = ({ number, url, commentUrl }: Located): PlannedWrite['issue'] => ({ number, url, commentUrl });
