/** Compares real output of Node's test runner, and short samples in the forms of other runners. */
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { failsAlike, failsOnlyOnCoverage } from '../../src/work/proof/failures.ts';
import { writeFiles } from '../sandbox/user.ts';
import { scratch } from '../support/scratch.ts';

test.each(['tap', 'spec'])(
  'a passing test or a moved line is no new failure in the %s output of node:test',
  (reporter) => {
    function run(...cases) {
      const lines = cases.map(([name, got]) => `test('${name}', () => assert.equal(${got}, 1));`);
      const cwd = writeFiles(scratch(), {
        'a.js': `const { test } = require('node:test'), assert = require('assert');\n${lines.join('\n')}`,
      });
      return spawnSync(process.execPath, [`--test-reporter=${reporter}`, 'a.js'], {
        cwd,
        encoding: 'utf8',
      }).stdout.replaceAll(cwd, '');
    }
    const base = run(['old', 1], ['red', 2]);
    expect(failsAlike(run(['reports an error', 1], ['old', 1], ['red', 2]), base)).toBe(true);
    expect(failsAlike(run(['old', 0], ['red', 2]), base)).toBe(false);
    expect(failsAlike(run(['old', 1], ['red', 3]), base)).toBe(false);
  },
);

const pytest = (...failed) =>
  `${failed.map((name) => `FAILED tests/a.py::${name} - assert 1 == 2\n`).join('')}`;
test.each([
  [
    `${pytest('a')}=== 1 failed, 10 passed in 0.31s ===`,
    `${pytest('a')}==== 1 failed, 9 passed in 1.02s ====`,
    true,
  ],
  [`${pytest('b')}1 failed, 9 passed in 0.31s`, `${pytest('a')}1 failed, 9 passed in 0.31s`, false],
  [
    '--- FAIL: TestA (0.01s)\n a_test.go:14: got 1\nFAIL\tm\t0.2s',
    '--- FAIL: TestA (0.00s)\n a_test.go:9: got 1\nFAIL\tm\t0.1s',
    true,
  ],
  [
    '  ✔ throws an error\n  9 passing (4ms)\n  1 failing\n  1) a',
    '  8 passing (7ms)\n  1 failing\n  1) a',
    true,
  ],
  ['  2 failing\n  1) a\n  2) b', '  1 failing\n  1) a', false],
  ['', '', true],
  ['wrong sum\nwrong half', 'wrong sum', false],
])('%j fails as %j does: %s', (output, onBase, isAlike) => expect(failsAlike(output, onBase)).toBe(isAlike));

test('a missed threshold of coverage is told from a failed test', () => {
  const table = (percent) => ` errors.js | ${percent} | 100 |\n`;
  const missed = `${table(91.5)}ERROR: Coverage for lines (91.5%) does not meet global threshold (100%)\nnpm error Lifecycle script failed`;
  expect(failsOnlyOnCoverage(missed, table(100))).toBe(true);
  expect(failsOnlyOnCoverage(`1 failing\n${missed}`, table(100))).toBe(false);
  expect(failsOnlyOnCoverage('FAIL reports the coverage', '')).toBe(false);
  expect(failsOnlyOnCoverage('', '')).toBe(false);
});
