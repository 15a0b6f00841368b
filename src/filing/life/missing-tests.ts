/** Decides whether a test report shows that the issue of a failing test can be closed. */
import type { Snapshot } from '../../contracts/issue-state.ts';
import { readReporter } from '../../sources/reporters.ts';
import { hidesOtherTests } from '../../sources/test-report.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import type { Coverage } from './coverage.ts';

type Report = NonNullable<Coverage['tests']>;

/**
 * `absent` holds the issues whose failures are no longer in the report. This returns those that must stay open anyway.
 * A test's issue may be closed only if the test passed, or if its suite ran completely and no longer has the test.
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
    // The issue names no test, for example because a person rewrote it. A test report then cannot show that it is
    // fixed. So it stays open unless this run also read another kind of document.
    if (!reporter) return sources.every(({ tests }) => tests);
    if (!('test' in reporter)) return false;
    if (!reports.every(({ ranToEnd }) => ranToEnd)) return true;
    // An issue about a whole file or package that failed counts as fixed, because all tests ran and that failure was
    // not reported again.
    if (title.startsWith('Failing suite') || hidesOtherTests(reporter.test, body)) return false;
    return !hasCompleteSuite(reporter.test, reports);
  });
}

/**
 * Returns true if the test's suite ran completely. Its suite is the one whose name is the longest prefix of the test's
 * name.
 */
function hasCompleteSuite(test: string, reports: Report[]): boolean {
  const suites = reports
    .flatMap((report) => report.suites)
    .filter(({ name }) => test.startsWith(`${name} > `) || (name === '' && !test.includes(' > ')));
  const longest = Math.max(...suites.map(({ name }) => name.length));
  return suites.length > 0 && suites.every(({ name, isComplete }) => isComplete || name.length < longest);
}
