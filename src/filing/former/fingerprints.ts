/**
 * Computes the fingerprints (identifying hashes) that releases 0.1.0 and 0.2.0 gave a finding, so that issues which
 * they filed are still recognised. oncely searches a tracker for these fingerprints, but no longer writes them.
 */

import { countBy, getOrCreate } from '../../contracts/collections.ts';
import { digest } from '../../contracts/digest.ts';
import type { FormerWording, ReadFinding } from '../../sources/reading.ts';
import type { Fingerprints, FormerFingerprints } from '../../store/findings.ts';
import { fingerprintId, isShortId } from '../identity/ids.ts';
import { collapseSpace, removePunctuation } from '../identity/normalise-text.ts';

type Filed = Pick<ReadFinding, 'id' | 'title' | 'text' | 'essence' | 'reportedBy' | 'result' | 'former'>;

const MOST_JOININGS = 200;

const titleKey = (title: string): string => collapseSpace(title).toLowerCase();
const gistKey = (text: string): string => titleKey(removePunctuation(text));

/**
 * Returns the old fingerprints of each finding in one document. Those of 0.2.0 come before those of 0.1.0. `today`
 * holds each finding's current fingerprints.
 */
export function formerFingerprints(
  findings: Filed[],
  today: Fingerprints[],
  origin: string | undefined,
): FormerFingerprints[][] {
  const usesOfTitle = countBy(findings, ({ title }) => titleKey(title));
  // The old releases ignored letter case even in code, so two findings could get the same fingerprint. Only the first
  // of them was filed.
  const owners = new Map<string, string | undefined>();
  const belongsTo = (owner: string | undefined, fingerprint: string): boolean =>
    getOrCreate(owners, fingerprint, () => owner) === owner;

  return findings.map((finding, at) => {
    const { id, title, text, essence, former = [] } = finding;
    const fingerprint = (wording: FormerWording, usesAllowed: number): FormerFingerprints => {
      const isOwnTitle = (usesOfTitle.get(titleKey(wording.title)) ?? 0) === usesAllowed;
      return { ...fingerprintWording(finding, wording, origin, isOwnTitle), holds: wording.holds };
    };
    const latest = fingerprint({ title, text, essence }, 1);
    if (essence === undefined) latest.gist = digest('gist', id, gistKey(title), gistKey(text));
    if (!belongsTo(today[at]?.gist, latest.gist ?? latest.wording)) return [];
    // The title that release 0.1.0 would have given this finding is used only if no other finding has that title
    // today.
    return [latest, ...former.map((wording) => fingerprint(wording, 0))];
  });
}

function fingerprintWording(
  finding: Filed,
  { id = finding.id, title, text, essence }: FormerWording,
  origin: string | undefined,
  isOwnTitle: boolean,
): Fingerprints {
  const words = digest('words', titleKey(title), collapseSpace(essence ?? text));
  if (id === undefined) {
    // A scanner can give the same title to results of different rules, so the title does not identify a result.
    const hasTopic = origin !== undefined && isOwnTitle && !finding.result;
    return {
      identity: words,
      wording: words,
      topic: hasTopic ? digest('topic', origin, titleKey(title)) : undefined,
    };
  }
  const wording = digest('id', id, words);
  if (!/^#?\d+$/.test(id)) return { identity: isShortId(finding) ? wording : fingerprintId(id), wording };
  const shortId = origin === undefined ? undefined : digest('topic', origin, { id });
  return { identity: digest('id', id, { title: titleKey(title) }), wording, shortId };
}

/**
 * Lists the titles and texts under which an old release may have filed several documents as one finding, with `--one`.
 * `titles` holds every title that the first document has had.
 */
export function formerJoinings(titles: string[], parts: Fingerprints[]): FormerWording[] {
  const [first = [], ...others] = parts.map(({ former = [] }) => former.map(({ wording }) => wording));
  let joinings = first.map((text, at) => ({ title: titles[at] ?? '', text }));
  for (const wordings of others) {
    joinings = joinings
      .flatMap(({ title, text }) => wordings.map((wording) => ({ title, text: `${text},${wording}` })))
      .slice(0, MOST_JOININGS);
  }
  return joinings;
}
