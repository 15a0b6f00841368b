/**
 * Knows a scanner's results again when their fingerprints have changed. No issue is given to two results, so a new
 * result beside an old one of the same kind is still filed.
 */
import type { FingerprintedFinding } from '../store/findings.ts';
import type { Located, Tracker } from '../trackers/tracker.ts';
import { type Life, reopens } from './life/rules.ts';
import { knownAt } from './planned-write.ts';

/** By index, for results that `located` lacks: their issue, or null where the issue at their position is another's. */
export async function matchResults(
  tracker: Tracker,
  findings: FingerprintedFinding[],
  located: Map<string, Located>,
  life: Life,
): Promise<Map<number, Located | null>> {
  const matches = new Map<number, Located | null>();
  const unknown = findings.filter((finding) => finding.fingerprints.position && !knownAt(finding, located));
  if (unknown.length === 0) return matches;
  const taken = new Set(findings.map((finding) => knownAt(finding, located)?.number));
  const wanted = unknown.flatMap(({ fingerprints: { position = '', kinds = [] } }) => [position, ...kinds]);
  const places = await tracker.locateAll([...new Set(wanted)]);

  function match(
    { index }: FingerprintedFinding,
    fingerprint: string,
    fits: (issue: Located) => boolean,
  ): void {
    const queue = places.get(fingerprint) ?? [];
    while (!matches.get(index) && queue.length > 0) {
      const issue = queue.shift() as Located;
      if (!taken.has(issue.number) && fits(issue)) {
        matches.set(index, issue);
        taken.add(issue.number);
      } else matches.set(index, null);
    }
  }
  for (const finding of unknown) match(finding, finding.fingerprints.position ?? '', () => true);
  // On another line it may be another result, so it must not vanish into an issue that stays closed.
  const isLive = (issue: Located): boolean => issue.state === 'open' || reopens(issue, life);
  for (const finding of unknown)
    for (const kind of finding.fingerprints.kinds ?? []) match(finding, kind, isLive);
  return matches;
}
