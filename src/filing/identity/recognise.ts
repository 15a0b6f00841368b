/**
 * Uses fingerprints to tell whether a tracker already has a finding, and whether it has the finding's whole text and
 * attachments. A fingerprint is a hash of a finding, which oncely stores in the issue or comment that it posts.
 */
import type { FingerprintedFinding } from '../../store/findings.ts';
import type { Located } from '../../trackers/tracker.ts';
import { listAliases, textFingerprints, wholeFingerprints, wholeGist } from './fingerprints.ts';

/** Maps a fingerprint to the issue or comment that has it. */
export type Places = Map<string, Located>;

/** Lists every fingerprint under which these findings may have been filed, including those of earlier releases. */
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
        ...listAliases(finding),
      ]),
    ),
  ];
}

/**
 * Returns the finding, with its fingerprints replaced by those that the tracker has for it. These may be the
 * fingerprints of an earlier release.
 */
export function asKnown(finding: FingerprintedFinding, places: Places): FingerprintedFinding {
  const { former = [], ...own } = finding.fingerprints;
  const whole = [own, ...former.filter(({ holds }) => !holds)];
  const same =
    whole.find(({ wording }) => places.has(wording)) ?? whole.find(({ gist = '' }) => places.has(gist));
  if (same) return { ...finding, fingerprints: same };
  if (places.has(own.identity)) return finding;
  // An earlier release may have filed only part of the text. That issue still matches, and the rest becomes a comment.
  // A `piece` is a single section or item, and is often just a few common words. So a piece matches only if its issue
  // came from the same document.
  const part = former.find(
    ({ holds, identity, topic = '' }) => places.has(identity) && (holds !== 'piece' || places.has(topic)),
  );
  if (part) return { ...finding, fingerprints: { ...own, identity: part.identity } };
  const topics = [own, ...former.filter(({ holds }) => holds !== 'piece')].map(({ topic }) => topic);
  return { ...finding, fingerprints: { ...own, topic: topics.find((topic) => topic && places.has(topic)) } };
}

/** Returns the issue or comment in which this finding was filed, even if its text has changed since. */
export function findIssue(finding: FingerprintedFinding, places: Places): Located | undefined {
  const { wording, identity, gist = '' } = asKnown(finding, places).fingerprints;
  return places.get(wording) ?? places.get(gist) ?? places.get(identity);
}

/** Returns true if the tracker has the finding's current text and all of its attachments. */
export function isWhollyThere(finding: FingerprintedFinding, places: Places): boolean {
  const known = asKnown(finding, places);
  return places.has(known.fingerprints.wording)
    ? wholeFingerprints(known).every((fingerprint) => places.has(fingerprint))
    : places.has(wholeGist(known) ?? '');
}
