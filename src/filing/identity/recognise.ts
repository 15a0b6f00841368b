/** Tells from fingerprints alone whether a tracker has a finding, and whether it has all of it. */
import type { FingerprintedFinding } from '../../store/findings.ts';
import type { Located } from '../../trackers/tracker.ts';
import { aliasesOf, textFingerprints, wholeFingerprints, wholeGist } from './fingerprints.ts';

/** Where a tracker has each fingerprint. */
export type Places = Map<string, Located>;

/** Lists every fingerprint that may show where these findings are, with those of earlier releases. */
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

/** Gives the finding under the fingerprints that the tracker knows it by, which may be those of an earlier release. */
export function asKnown(finding: FingerprintedFinding, places: Places): FingerprintedFinding {
  const { former = [], ...own } = finding.fingerprints;
  const whole = [own, ...former.filter(({ holds }) => !holds)];
  const same =
    whole.find(({ wording }) => places.has(wording)) ?? whole.find(({ gist = '' }) => places.has(gist));
  if (same) return { ...finding, fingerprints: same };
  if (places.has(own.identity)) return finding;
  // The issue lacks some of the text, which becomes a comment. A piece is often a few common words, so it must come from this source.
  const part = former.find(
    ({ holds, identity, topic = '' }) => places.has(identity) && (holds !== 'piece' || places.has(topic)),
  );
  if (part) return { ...finding, fingerprints: { ...own, identity: part.identity } };
  const topics = [own, ...former.filter(({ holds }) => holds !== 'piece')].map(({ topic }) => topic);
  return { ...finding, fingerprints: { ...own, topic: topics.find((topic) => topic && places.has(topic)) } };
}

/** Finds this very finding on the tracker, in any wording. */
export function findIssue(finding: FingerprintedFinding, places: Places): Located | undefined {
  const { wording, identity, gist = '' } = asKnown(finding, places).fingerprints;
  return places.get(wording) ?? places.get(gist) ?? places.get(identity);
}

/** Says whether the tracker has the finding's present words and all of its attachments. */
export function isWhollyThere(finding: FingerprintedFinding, places: Places): boolean {
  const known = asKnown(finding, places);
  return places.has(known.fingerprints.wording)
    ? wholeFingerprints(known).every((fingerprint) => places.has(fingerprint))
    : places.has(wholeGist(known) ?? '');
}
