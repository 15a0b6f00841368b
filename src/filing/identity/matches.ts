/**
 * Matches a finding to its issue after the finding's fingerprints (identifying hashes) have changed. They change when,
 * for example, a line moves or a package is updated. Each issue is matched to at most one finding. So if a report has
 * an old finding and a similar new one, the new one is still filed.
 */
import type { FingerprintedFinding, Match } from '../../store/findings.ts';
import type { Located, Tracker } from '../../trackers/tracker.ts';
import { findDriftedIssues } from '../earlier-releases.ts';
import { type Life, reopens } from '../life/rules.ts';
import { listHints } from './fingerprints.ts';
import { findIssue, isWhollyThere, type Places } from './recognise.ts';

/**
 * Maps the index of each matched finding to its issue. The value is null if the only candidates belong to other
 * findings.
 */
export async function matchFindings(
  tracker: Tracker,
  findings: FingerprintedFinding[],
  places: Places,
  life: Life,
): Promise<Map<number, (Located & Match) | null>> {
  const matches = new Map<number, (Located & Match) | null>();
  const changed = findings.filter(
    (finding) => listHints(finding).length > 0 && !isWhollyThere(finding, places),
  );
  if (changed.length === 0) return matches;
  const hints = changed.flatMap((finding) => [
    ...listHints(finding),
    ...listShortIds(finding),
    finding.fingerprints.position ?? '',
  ]);
  const candidates = await tracker.locateAll([...new Set(hints)]);
  const taken = new Set(findings.map((finding) => findIssue(finding, places)?.number));
  const revised = new Set(
    findings.filter((finding) => findIssue(finding, places)).map(({ source }) => source),
  );

  const unknown = new Set<FingerprintedFinding>();
  for (const finding of changed) {
    const known = findIssue(finding, places);
    const same = candidates
      .get(finding.fingerprints.steady ?? '')
      ?.find(({ number }) => number === known?.number);
    if (same) matches.set(finding.index, same);
    if (!known) unknown.add(finding);
  }

  function take(finding: FingerprintedFinding, issue: Located & Match): void {
    matches.set(finding.index, issue);
    taken.add(issue.number);
    unknown.delete(finding);
  }
  /**
   * Matches the finding to the first issue in `queue` that fits and is not matched yet. Each issue is removed from the
   * queue once it is tried, so thousands of similar findings need only one pass.
   */
  function takeFirst(
    finding: FingerprintedFinding,
    queue: Located[] = [],
    fits = (_: Located) => true,
  ): void {
    while (unknown.has(finding) && queue.length > 0) {
      const issue = queue.shift() as Located;
      if (!taken.has(issue.number) && fits(issue)) take(finding, issue);
      else matches.set(finding.index, null);
    }
  }

  for (const finding of unknown) takeFirst(finding, candidates.get(finding.fingerprints.position ?? ''));
  // A scanner's result on a different line may be a new problem, so it is never matched to an issue that would stay
  // closed.
  const isLive = (issue: Located): boolean => issue.state === 'open' || reopens(issue, life);
  for (const finding of unknown)
    for (const kind of finding.fingerprints.kinds ?? []) takeFirst(finding, candidates.get(kind), isLive);
  for (const finding of unknown) takeFirst(finding, candidates.get(finding.fingerprints.steady ?? ''));
  for (const [finding, issues] of await findDriftedIssues(tracker, [...unknown])) takeFirst(finding, issues);

  const numbered = [...unknown].filter((finding) => listShortIds(finding).some((id) => candidates.has(id)));
  if (numbered.length === 0) return matches;
  const { resemblanceTest } = await import('./short-id-matches.ts');
  const resembles = resemblanceTest(findings);
  for (const finding of numbered) {
    for (const issue of listShortIds(finding).flatMap((id) => candidates.get(id) ?? [])) {
      const filed =
        unknown.has(finding) && !taken.has(issue.number) && (await tracker.snapshot(issue.number));
      if (filed && resembles(finding, filed, revised.has(finding.source)))
        take(finding, { ...issue, changed: true });
    }
  }
  return matches;
}

const listShortIds = ({ fingerprints }: FingerprintedFinding): string[] =>
  [fingerprints, ...(fingerprints.former ?? [])].flatMap(({ shortId }) => shortId ?? []);
