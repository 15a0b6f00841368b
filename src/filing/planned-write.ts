/** Decides what to write for a finding, from a person's decision and from what the tracker already has. */
import type { Decision } from '../contracts/issue-run.ts';
import type { FingerprintedFinding, PlannedWrite } from '../store/findings.ts';
import type { Located } from '../trackers/tracker.ts';
import { textFingerprints, wholeFingerprints } from './fingerprints.ts';

/** The fingerprints that `planWrite` needs located. */
export function fingerprintsToLocate(findings: FingerprintedFinding[]): string[] {
  const versions = findings.flatMap((finding) => [
    finding,
    ...(finding.fingerprints.former ?? []).map((fingerprints) => ({ ...finding, fingerprints })),
  ]);
  return [
    ...new Set(versions.flatMap((finding) => [...textFingerprints(finding), ...wholeFingerprints(finding)])),
  ];
}

/** The finding under the fingerprints that the tracker knows it by, which may be those of an earlier release. */
function asKnown(finding: FingerprintedFinding, located: Map<string, Located>): FingerprintedFinding {
  const { former = [], ...own } = finding.fingerprints;
  if (former.length === 0 || located.has(own.wording)) return finding;
  const whole = former.find(({ holds, wording }) => !holds && located.has(wording));
  if (whole) return { ...finding, fingerprints: whole };
  if (located.has(own.identity)) return finding;
  // The issue lacks some of the text, which becomes a comment. A piece is often a few common words, so it must come from this source.
  const part = former.find(
    ({ holds, identity, topic = '' }) => located.has(identity) && (holds !== 'piece' || located.has(topic)),
  );
  if (part) return { ...finding, fingerprints: { ...own, identity: part.identity } };
  const topics = [own, ...former.filter(({ holds }) => holds !== 'piece')].map(({ topic }) => topic);
  return { ...finding, fingerprints: { ...own, topic: topics.find((topic) => topic && located.has(topic)) } };
}

/** `merged` are the findings merged into this one. */
export function planWrite(
  finding: FingerprintedFinding,
  merged: FingerprintedFinding[],
  decision: Decision | undefined,
  located: Map<string, Located>,
): PlannedWrite {
  const known = asKnown(finding, located);
  const group = [known, ...merged.map((other) => asKnown(other, located))];
  const members = group.map(({ index }) => index);
  if (decision?.action === 'skip') return { action: 'skip', members };
  if (decision?.action && decision.issue) {
    return { action: decision.action, issue: { number: decision.issue, url: '' }, members };
  }

  const { identity, wording, topic } = known.fingerprints;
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
