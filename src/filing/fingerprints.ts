/** What makes a finding the same finding. Trackers keep these digests, so the recipes must never change. */

import { digest } from '../contracts/digest.ts';
import type { StagedFile } from '../contracts/issue.ts';
import type { ReadFinding, Wording } from '../sources/reading.ts';
import type { FingerprintedFinding, Fingerprints } from '../store/findings.ts';

const normalised = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ').trim();
const titleKey = (title: string): string => normalised(title).toLowerCase();

/** Gives the fingerprints of each finding of one source. `origin` says which source it is, where it has a lasting name. */
export function fingerprintsWithin(
  findings: Pick<ReadFinding, 'title'>[],
  origin: string | undefined,
): (finding: Pick<ReadFinding, 'id' | 'former'> & Wording) => Fingerprints {
  const uses = new Map<string, number>();
  for (const { title } of findings) uses.set(titleKey(title), (uses.get(titleKey(title)) ?? 0) + 1);
  const fingerprintsOf = (
    id: string | undefined,
    { title, text, essence }: Wording,
    usesOfTitle: number,
  ): Fingerprints => {
    const words = digest('words', titleKey(title), normalised(essence ?? text));
    if (id !== undefined && /^#?\d+$/.test(id)) {
      // Every list has a number 1, so a bare number counts only with the same title or in the same source.
      const topic = origin === undefined ? undefined : digest('topic', origin, { id });
      return {
        identity: digest('id', id, { title: titleKey(title) }),
        wording: digest('id', id, words),
        topic,
      };
    }
    if (id !== undefined) return { identity: digest('id', id), wording: digest('id', id, words) };
    const named = origin !== undefined && usesOfTitle === 1;
    return {
      identity: words,
      wording: words,
      topic: named ? digest('topic', origin, titleKey(title)) : undefined,
    };
  };
  return (finding) => {
    const { id, title, former = [] } = finding;
    const own = fingerprintsOf(id, finding, uses.get(titleKey(title)) ?? 0);
    if (former.length === 0) return own;
    // A former title names this finding only if no finding has it today.
    const usesOf = (earlier: string): number => (uses.get(titleKey(earlier)) ?? 0) + 1;
    return {
      ...own,
      former: former.map((wording) => ({
        ...fingerprintsOf(id, wording, usesOf(wording.title)),
        holds: wording.holds,
      })),
    };
  };
}

export function attachmentFingerprint({ fingerprints }: FingerprintedFinding, file: StagedFile): string {
  return digest('attachment', fingerprints.identity, file.sha256);
}

/** The fingerprints that a tracker has once it has all of this finding. */
export function wholeFingerprints(finding: FingerprintedFinding): string[] {
  return [
    finding.fingerprints.wording,
    ...finding.attachments.map((file) => attachmentFingerprint(finding, file)),
  ];
}

/** The fingerprints that go with the finding's words. */
export function textFingerprints({ fingerprints }: FingerprintedFinding): string[] {
  return [
    ...new Set([
      fingerprints.identity,
      fingerprints.wording,
      ...(fingerprints.topic ? [fingerprints.topic] : []),
    ]),
  ];
}
