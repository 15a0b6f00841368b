/** What one source of a set can vouch for. A finding's absence is evidence only within that. A run stores it. */
import type { Reading, TestCoverage } from '../../sources/reading.ts';
import { testId } from '../../sources/test-report.ts';
import { identityOf } from '../identity/ids.ts';

export interface Coverage extends Pick<Reading, 'format' | 'scanners' | 'ending'> {
  name: string;
  /** For a test report. `passed` and `unproven` hold the identities of tests, and the latter were skipped or flaky. */
  tests?: Pick<TestCoverage, 'suites' | 'ranToEnd'> & Record<'passed' | 'unproven', string[]>;
}

export function describeCoverage(name: string, { format, scanners, ending, tests, text }: Reading): Coverage {
  const identities = (names: string[]): string[] => names.map((test) => identityOf(testId(test)));
  const isTyped = format === 'markdown' || format === 'text';
  return {
    name,
    format,
    scanners,
    ending: isTyped && !text?.endsWith('\n') ? 'within a line' : ending,
    tests: tests && {
      suites: tests.suites,
      ranToEnd: tests.ranToEnd,
      passed: identities(tests.passed),
      unproven: identities([...tests.skipped, ...tests.flaky]),
    },
  };
}

export const isToolReport = ({ scanners, tests }: Coverage): boolean => Boolean(scanners ?? tests);
