/**
 * Compares the output of two failed runs of a check, whatever the language and the test runner. When in doubt it says
 * that they differ, which costs the agent a round and hides no failure.
 */
import { countBy } from '../../contracts/collections.ts';
import { printable } from '../../contracts/text.ts';

const FAILURE =
  /fail|error|not ok|panic|assert|expect|exception|traceback|\b(?:got|want)\b|[✗✖✘×●]|^\d+\) |^E /i;
const PASS =
  /^(?:[✓✔√]|ok\b|(?:--- )?(?:PASS|SKIP)\b|=== |# Subtest)|\b(?:PASSED|SKIPPED|\.\.\. ok)\b|^[#ℹ] fail 0$/;
/** A line of a coverage table, such as the row of a file named `errors.js`. */
const TABLE_ROW = /\|\s*[\d.]+\s*\||\s[\d.]+%(?:\s|$)/;
const COVERAGE = /coverage|fail-under/i;
/** What a script's runner adds after any failure. */
const AFTERMATH = /^(?:npm (?:ERR!|error)|make(?:\[\d+\])?: \*\*\*|error Command failed|ELIFECYCLE)/;

/** What differs between two runs of the same tests, or changes when a passing test or a line of code is added. */
const NOISE = [
  /\S*\/sandboxes\/[^/\s]+|\/tmp\/\S+/g,
  /\d{4}-\d\d-\d\d[T ][\d:._]+Z?|\d\d:\d\d:\d\d(?:\.\d+)?|\b0x[\da-f]+/gi,
  /\b[\d.]+\s?(?:[mµn]?s|seconds?)\b|duration_ms:? [\d.]+/g,
  /(?<=\.\w{1,5}):\d+(?::\d+)?|(?<=\bline )\d+|(?<=(?:localhost|127\.0\.0\.1):)\d+/g,
  /(?<=^(?:not )?ok )\d+|,? ?\b\d+ (?:passed|passing|skipped|pending|total|warnings?|tests?|examples?|assertions?|runs?)\b/g,
  /(?<=^(?:[#ℹ] (?:tests|pass|suites)|Tests run:) )\d+|\[ *\d+%\]|(?<=\bseed:? )\d+|([=_-])\1{2,}/gi,
];

const listLines = (output: string): string[] =>
  printable(output)
    .split('\n')
    .map((line) => NOISE.reduce((text, noise) => text.replace(noise, ''), line.trim().slice(0, 500)).trim())
    .filter(Boolean);

const isFailure = (line: string): boolean =>
  FAILURE.test(line) && !PASS.test(line) && (COVERAGE.test(line) || !TABLE_ROW.test(line));

/** Lists the lines that `output` has more often than `known`. */
function listNewLines(output: string, known: string): string[] {
  const seen = countBy(listLines(known), (line) => line);
  const counts = [...countBy(listLines(output), (line) => line)];
  return counts.filter(([line, count]) => count > (seen.get(line) ?? 0)).map(([line]) => line);
}

export function failsAlike(output: string, onBase: string): boolean {
  const added = listNewLines(output, onBase);
  // If no line of the base's output looks like a failure, any new line may be one.
  return listLines(onBase).some(isFailure) ? !added.some(isFailure) : added.length === 0;
}

/** Tells whether a run's only failure is a threshold of coverage. `passing` is the output of a run that passed. */
export function failsOnlyOnCoverage(output: string, passing: string): boolean {
  const failures = listNewLines(output, passing).filter((line) => isFailure(line) && !AFTERMATH.test(line));
  return (
    failures.length > 0 &&
    failures.every((line) => COVERAGE.test(line) && /\d%|threshold|fail-under/.test(line))
  );
}
