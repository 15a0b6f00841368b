/** Decides what to write for a finding, from a person's decision and from what the tracker already has. */
import type { Decision } from '../contracts/issue-run.ts';
import type { FingerprintedFinding, PlannedWrite } from '../store/findings.ts';
import type { Located } from '../trackers/tracker.ts';
import { aliasesOf, textFingerprints, wholeFingerprints, wholeGist } from './fingerprints.ts';
import { type Life, planRepeat } from './life/rules.ts';

/** The fingerprints that `planWrite` needs located. */
export function fingerprintsToLocate(findings: FingerprintedFinding[]): string[] {
  const versions = findings.flatMap((finding) => [
    finding,
    ...(finding.fingerprints.former ?? []).map((fingerprints) => ({ ...finding, fingerprints })),
  ]);
  return [
    ...new Set(
      versions.flatMap((finding) => [
        ...textFingerprints(finding),
        ...wholeFingerprints(finding),
        ...aliasesOf(finding),
      ]),
    ),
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

/** Where the tracker has this very finding, in any wording. */
export function knownAt(finding: FingerprintedFinding, located: Map<string, Located>): Located | undefined {
  const { wording, identity, gist = '' } = asKnown(finding, located).fingerprints;
  return located.get(wording) ?? located.get(identity) ?? located.get(gist);
}

function isWhollyThere(known: FingerprintedFinding, located: Map<string, Located>): boolean {
  return located.has(known.fingerprints.wording)
    ? wholeFingerprints(known).every((fingerprint) => located.has(fingerprint))
    : located.has(wholeGist(known) ?? '');
}

/** `merged` are the findings merged into this one. */
export function planWrite(
  finding: FingerprintedFinding,
  merged: FingerprintedFinding[],
  decision: Decision | undefined,
  located: Map<string, Located>,
  life: Life = {},
): PlannedWrite {
  const known = asKnown(finding, located);
  const group = [known, ...merged.map((other) => asKnown(other, located))];
  const members = group.map(({ index }) => index);
  if (decision?.action === 'skip') return { action: 'skip', members };
  if (decision?.action && decision.issue) {
    const { action, issue: number, labels: addLabels, assignees } = decision;
    // An edit sets them by itself.
    const amend = action !== 'edit' && (addLabels || assignees) ? { addLabels, assignees } : undefined;
    return { action, issue: { number, url: '' }, members, amend };
  }

  const { topic } = known.fingerprints;
  const same = knownAt(finding, located);
  const onTopic = topic && decision?.action !== 'create' ? located.get(topic) : undefined;
  // A set's items keep their issues for life.
  const earlier = same ?? (onTopic?.state === 'open' || life.set ? onTopic : undefined);
  if (!earlier) return { action: 'create', members };

  const own = [...textFingerprints(known), ...aliasesOf(known)].some((fingerprint) => {
    const place = located.get(fingerprint);
    return place?.number === earlier.number && !place.commentUrl;
  });
  const repeat = finding.closed ? {} : planRepeat(earlier, own, life);
  const news = group.filter((member) => !isWhollyThere(member, located)).map(({ index }) => index);
  if (news.length === 0 && !repeat.action)
    return { action: 'none', issue: refOf(earlier), members, ...repeat };
  const issue = { number: earlier.number, url: earlier.url };
  return { action: 'comment', issue, members: repeat.action ? members : news, ...repeat };
}

export const refOf = ({ number, url, commentUrl }: Located): PlannedWrite['issue'] => ({
  number,
  url,
  commentUrl,
});
