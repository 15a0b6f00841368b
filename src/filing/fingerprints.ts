/** What makes a finding the same finding. Trackers keep these digests, so the recipes must never change. */

import { digest } from '../contracts/digest.ts';
import type { StagedFile } from '../contracts/issue.ts';
import type { ReadFinding, Wording } from '../sources/reading.ts';
import type { FingerprintedFinding, Fingerprints } from '../store/findings.ts';

const normalised = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ').trim();
const titleKey = (title: string): string => normalised(title).toLowerCase();

const OPENING = /(?<=^|\s)(?:["'“‘„«([`¿¡]|\*\*){1,4}(?=[\p{L}\p{N}])/gu;
const CLOSING = /(?<=[\p{L}\p{N}%])(?:[.,;:!?…"'”“’»)\]`]|\*\*){1,6}(?=\s|$)/gu;
const DASH = /(?<=\p{L})[-–—](?=\p{L})|(?<=\p{L} )[-–—]{1,2}(?= \p{L})/gu;

/** A text without the marks that only shape a sentence. Those that may be its subject, as in `a != b` or `';'`, stay. */
function unpunctuated(text: string): string {
  const words = text
    .replace(/(?<=\p{L})['’](?=\p{L})/gu, '')
    .replace(OPENING, '')
    .replace(CLOSING, '');
  return titleKey(
    normalised(words)
      .replace(DASH, ' ')
      .replace(/[。、，！？：；]/g, ''),
  );
}

export const identityOf = (id: string): string => digest('id', id);

/** Gives the fingerprints of each finding of one source. `origin` says which source it is, where it has a lasting name. */
export function fingerprintsWithin(
  findings: Pick<ReadFinding, 'title' | 'former' | 'result'>[],
  origin: string | undefined,
): (finding: Pick<ReadFinding, 'id' | 'former' | 'result'> & Wording) => Fingerprints {
  const uses = new Map<string, number>();
  for (const { title } of findings) count(uses, titleKey(title));
  // Two results whose files have one name had one title in earlier releases.
  const formerUses = new Map<string, number>();
  const positions = new Map<string, number>();
  for (const { result, former } of findings)
    if (result && former?.[0]) count(formerUses, titleKey(former[0].title));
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
    if (id !== undefined) return { identity: identityOf(id), wording: digest('id', id, words) };
    const named = origin !== undefined && usesOfTitle === 1;
    return {
      identity: words,
      wording: words,
      topic: named ? digest('topic', origin, titleKey(title)) : undefined,
    };
  };
  return (finding) => {
    const { id, title, text, essence, result, former = [] } = finding;
    const own = fingerprintsOf(id, finding, uses.get(titleKey(title)) ?? 0);
    // A tool's words are exact.
    if (essence === undefined) own.gist = digest('gist', id, unpunctuated(title), unpunctuated(text));
    if (result) {
      own.position = digest('position', result.position, count(positions, result.position));
      own.kinds = result.kinds.map((kind) => digest('kind', kind));
    }
    if (former.length === 0) return own;
    // A former title names this finding only if no finding has it today.
    const usesOf = (earlier: string): number =>
      (uses.get(titleKey(earlier)) ?? 0) + (formerUses.get(titleKey(earlier)) ?? 1);
    return {
      ...own,
      former: former.map((wording) => ({
        ...fingerprintsOf(wording.id ?? id, wording, usesOf(wording.title)),
        holds: wording.holds,
      })),
    };
  };
}

function count(counts: Map<string, number>, key: string): number {
  const next = (counts.get(key) ?? 0) + 1;
  counts.set(key, next);
  return next;
}

/** The same finding under `--key`. An issue that it has from before the key gets a comment, and so the key. */
export function keyed(key: string, own: Fingerprints): Fingerprints {
  const { identity, wording, gist } = own;
  return {
    identity: identityOf(key),
    wording: digest('id', key, wording),
    gist: gist && digest('id', key, gist),
    former: [{ identity, wording, holds: 'less' }],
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

/** The gist together with the finding's attachments. */
export function wholeGist({ fingerprints: { gist }, attachments }: FingerprintedFinding): string | undefined {
  return gist && attachments.length > 0
    ? digest(
        gist,
        attachments.map(({ sha256 }) => sha256),
      )
    : gist;
}

/** The fingerprints that know a finding again when its own have changed. */
export function aliasesOf(finding: FingerprintedFinding): string[] {
  const { gist, position } = finding.fingerprints;
  return [...new Set([gist, wholeGist(finding), position])].flatMap((alias) => alias ?? []);
}
