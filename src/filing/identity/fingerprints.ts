/**
 * Makes the digests by which a tracker knows a finding again. They come from the source's own words, so a better
 * title or layout changes none that identifies a finding. Trackers keep them, so these recipes must never change.
 */

import { digest } from '../../contracts/digest.ts';
import type { StagedFile } from '../../contracts/issue.ts';
import { ownWordsOf, type ReadFinding } from '../../sources/reading.ts';
import type { FingerprintedFinding, Fingerprints } from '../../store/findings.ts';
import { namesItsSubject, removeDrift } from './drift.ts';
import { collapseSpace, gistOf } from './gist.ts';
import { identityOf, isShortId } from './ids.ts';

export const ENDS_IN_LINE_BREAK = digest('ends in a line break');

export type Fingerprintable = Pick<
  ReadFinding,
  'id' | 'title' | 'text' | 'essence' | 'words' | 'reportedBy' | 'result' | 'former'
>;

/** Gives the fingerprints of all findings of one source. `origin` is the source's lasting name, if it has one. */
export function fingerprintAll(findings: Fingerprintable[], origin?: string): Fingerprints[] {
  const topics = findings.map(({ title, result }) => digest(gistOf(removeDrift(title)), result?.rule));
  const usesOfTopic = new Map<string, number>();
  for (const topic of topics) count(usesOfTopic, topic);
  const positions = new Map<string, number>();

  return findings.map((finding, at): Fingerprints => {
    const { id, result } = finding;
    const own = fingerprintWords(finding, origin);
    if (id === undefined && origin !== undefined && usesOfTopic.get(topics[at] as string) === 1)
      own.topic = digest('topic', origin, topics[at]);
    if (result) {
      own.position = digest('position', result.position, count(positions, result.position));
      own.kinds = result.kinds.map((kind) => digest('kind', kind));
    }
    return own;
  });
}

function fingerprintWords(finding: Fingerprintable, origin: string | undefined): Fingerprints {
  const { id, title, reportedBy } = finding;
  const words = ownWordsOf(finding);
  const wording = digest('own words', id, collapseSpace(words));
  const own: Fingerprints = { identity: wording, wording };
  // A tool's words are exact.
  if (!reportedBy) own.gist = digest('own gist', id, gistOf(words));

  // A test has its name, and a scanner's ID may change with the version.
  const steady = reportedBy === 'test runner' ? words : removeDrift(words);
  const scope = steady !== words && (namesItsSubject(words) ? 'anywhere' : origin);
  if (scope) own.steady = digest('steady', scope, reportedBy ?? id, gistOf(steady));

  if (id === undefined) return own;
  if (!isShortId(finding)) return { ...own, identity: identityOf(id) };
  return { ...own, identity: digest('short id', id, gistOf(removeDrift(title))), shortId: identityOf(id) };
}

function count(counts: Map<string, number>, key: string): number {
  const next = (counts.get(key) ?? 0) + 1;
  counts.set(key, next);
  return next;
}

/** Gives the same finding under `--key`. An issue that it has from before the key gets a comment, and so the key. */
export function withKey(key: string, own: Fingerprints): Fingerprints {
  const keyed = ({ wording, gist }: Fingerprints): Fingerprints => ({
    identity: identityOf(key),
    wording: digest('id', key, wording),
    gist: gist && digest('id', key, gist),
  });
  const versions = [own, ...(own.former ?? []).filter(({ holds }) => !holds)];
  return {
    ...keyed(own),
    former: [
      ...versions.slice(1).map(keyed),
      ...versions.map(({ identity, wording }) => ({ identity, wording, holds: 'less' as const })),
    ],
  };
}

export function attachmentFingerprint({ fingerprints }: FingerprintedFinding, file: StagedFile): string {
  return digest('attachment', fingerprints.steady ?? fingerprints.identity, file.sha256);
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
  const { identity, wording, topic } = fingerprints;
  return [...new Set([identity, wording, topic])].flatMap((one) => one ?? []);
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

/** The fingerprints that many findings may share. They only name the issues that `matchFindings` considers. */
export function hintsOf({ fingerprints: { kinds = [], steady, shortId } }: FingerprintedFinding): string[] {
  return [...kinds, steady, shortId].flatMap((hint) => hint ?? []);
}
