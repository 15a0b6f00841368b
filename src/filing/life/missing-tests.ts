/** Decides which issues of failing tests a set's test reports show to be fixed. */
import type { Snapshot } from '../../contracts/issue-state.ts';
import { readReporter } from '../../sources/reporters.ts';
import { hidesOtherTests } from '../../sources/test-report.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import type { Coverage } from './coverage.ts';

type Report = NonNullable<Coverage['tests']>;

/**
 * Of the issues whose findings the sources lack, gives those that must stay open. A test's issue may be closed if the
 * test passed, or if the test is gone from a suite that ran completely.
 */
export async function findUnprovenTests(
  tracker: Tracker,
  sources: Coverage[],
  absent: Snapshot[],
): Promise<Snapshot[]> {
  const reports = sources.flatMap(({ tests }) => tests ?? []);
  if (reports.length === 0 || absent.length === 0) return [];
  const issuesOf = async (identities: string[]): Promise<Set<number>> =>
    new Set([...(await tracker.locateAll(identities)).values()].flat().map(({ number }) => number));
  const passed = await issuesOf(reports.flatMap((report) => report.passed));
  const unproven = await issuesOf(reports.flatMap((report) => report.unproven));

  return absent.filter(({ number, title, body }) => {
    if (unproven.has(number)) return true;
    if (passed.has(number)) return false;
    const reporter = readReporter(body);
    // Where a person has rewritten a test's issue, nothing tells its suite.
    if (!reporter) return sources.every(({ tests }) => tests);
    if (!('test' in reporter)) return false;
    if (!reports.every(({ ranToEnd }) => ranToEnd)) return true;
    // The failure of a whole file or package is gone once everything has run.
    if (title.startsWith('Failing suite') || hidesOtherTests(reporter.test, body)) return false;
    return !hasCompleteSuite(reporter.test, reports);
  });
}

/** A test's suite is the one with the longest name that its own name begins with. */
function hasCompleteSuite(test: string, reports: Report[]): boolean {
  const suites = reports
    .flatMap((report) => report.suites)
    .filter(({ name }) => test.startsWith(`${name} > `) || (name === '' && !test.includes(' > ')));
  const longest = Math.max(...suites.map(({ name }) => name.length));
  return suites.length > 0 && suites.every(({ name, isComplete }) => isComplete || name.length < longest);
}
