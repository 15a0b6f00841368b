/** `--sync` closes an issue only on evidence that its problem is gone. */
import { describe, expect, test } from 'vitest';
import { filerOn, outcomes } from '../support/filer.ts';
import { junitOf, sarifOf } from '../support/reports.ts';
import { freshStore } from '../support/store.ts';

/** Saves each version under the same names, and syncs it with `yes`. A version may be a list of several sources. */
async function syncInTurn(suffix, ...versions) {
  const filer = filerOn(await freshStore(), 'local');
  let run;
  for (const version of versions) {
    const sources = [version].flat().map((text, at) => filer.write(`report${at}.${suffix}`, text));
    run = await filer.file({ sources, sync: 'set' });
  }
  return { ...filer, run, states: (await filer.issues()).map(({ state }) => state) };
}

const FAILED = '<failure message="wrong">wrong</failure>';
const one = (classname, name, inner = '') =>
  `<testcase classname="${classname}" name="${name}">${inner}</testcase>`;
const suite = (name, ...cases) => `<testsuite name="${name}">${cases.join('')}</testsuite>`;
const report = (...suites) => `<testsuites>${suites.join('')}</testsuites>`;
const inGo = (...cases) => suite('kiln/glaze', ...cases.map((rest) => one('kiln/glaze', ...rest)));
const inPytest = (...cases) => suite('pytest', ...cases.map((rest) => (rest.map ? one(...rest) : rest)));

const GO = report(inGo(['TestMix'], ['TestDry/thick', FAILED]));
const PYTEST = inPytest(['tests.test_a', 'test_mix'], ['tests.test_a', 'test_dry', FAILED]);
const BUILD_FAILED = suite(
  'kiln/glaze',
  one('', 'TestMain', '<failure>FAIL kiln/glaze [build failed]</failure>'),
);
const OTHER = suite('kiln/shelf', one('kiln/shelf', 'TestStack'));

describe("a test's issue", () => {
  test.for([
    ['its package did not build', GO, report(BUILD_FAILED, OTHER)],
    ['its package is not in the report', GO, report(OTHER)],
    ['an earlier test panicked', GO, report(inGo(['TestMix', '<failure>panic: nil map</failure>']))],
    [
      'Go may have stopped at a failure',
      GO,
      inGo(['TestMix', FAILED], ['TestAir']).replace('>', '><property name="go.version" value="go1.24"/>'),
    ],
    ['its parent was skipped', GO, report(inGo(['TestMix'], ['TestDry', '<skipped/>']))],
    ['the suite counts more tests than it lists', GO, inGo(['TestMix']).replace('>', ' tests="2">')],
    ['it passed only on a rerun', GO, report(inGo(['TestDry/thick', '<flakyFailure message="wrong"/>']))],
    ['it was not run', GO, report(inGo(['TestDry/thick']).replace('thick"', 'thick" status="notrun"'))],
    ['pytest was interrupted', PYTEST, inPytest(['tests.test_a', 'test_mix'], '<testcase time="0.000"/>')],
    ['pytest may have stopped at a failure', PYTEST, inPytest(['tests.test_a', 'test_mix', FAILED])],
    ['pytest ran only another module', PYTEST, inPytest(['tests.test_b', 'test_stack'])],
    ['pytest reran it', PYTEST, inPytest(['tests.test_a', 'test_dry'], ['tests.test_a', 'test_dry'])],
    [
      'its suite was skipped as a whole',
      report(one('test', 'starts'), suite('kiln', one('test', 'fires', FAILED))),
      report(one('test', 'starts'), one('test', 'kiln', '<skipped/>')),
    ],
  ])('stays open if %s', async ([, first, second]) => {
    const { run, states } = await syncInTurn('xml', first, second);
    expect([run.state, states[0]]).toEqual(['done', 'open']);
    expect(run.notes).toContainEqual(expect.stringMatching(/1 open issue \(#1\), but nothing is closed/));
  });

  test.for([
    [
      'it passes while another package does not build',
      report(OTHER.replace('Stack">', `Stack">${FAILED}`)),
      report(BUILD_FAILED, OTHER),
    ],
    ['it is gone from a suite that ran', GO, report(inGo(['TestMix']))],
    [
      'it is gone from a module that ran',
      PYTEST,
      inPytest(['tests.test_a', 'test_mix'], ['', 'tests.test_b', '<skipped/>']),
    ],
    [
      'it is gone from a suite whose tests each have their own class',
      suite('cart', one('cart adds', 'cart adds', FAILED)),
      suite('cart', one('cart empties', 'cart empties')),
    ],
    ['it stood for a package that builds again', report(BUILD_FAILED), report(inGo(['TestMix']))],
    [
      'it passes in one of several reports',
      [GO, report(OTHER)],
      [report(OTHER), report(inGo(['TestDry/thick']))],
    ],
  ])('is closed if %s', async ([, first, second]) => {
    expect((await syncInTurn('xml', first, second)).states[0]).toBe('closed');
  });
});

const LIST = JSON.stringify([{ title: 'Weak hash' }, { title: 'Stale session' }]);
const TABLE = 'Title,Description,Labels\nWeak hash,MD5 is in use,auth\nStale session,It never ends,auth\n';
const TASKS = '- Renew the certificate\n- Rotate the keys\n';
const SCAN = sarifOf([
  ['eqeqeq', 'a.js'],
  ['no-undef', 'a.js'],
]);
const cutAfter = (text, words) => text.slice(0, text.indexOf(words) + words.length);

test.for([
  ['an error in place of a list', 'json', LIST, '{"title":"Too Many Requests","status":429}'],
  [
    'an error in place of one of two lists',
    'json',
    ['[{"title":"Weak hash"}]', '[{"title":"Stale session"}]'],
    ['[{"title":"Weak hash"}]', '{"title":"Gone"}'],
  ],
  [
    'an error page in place of a scan',
    'out',
    SCAN,
    '<html><body><h1>Oops</h1><p>Try again later.</p></body></html>',
  ],
  ['an error in place of tasks', 'md', TASKS, '404: Not Found'],
  ['a heading that names an error', 'md', TASKS, '# 502 Bad Gateway\n'],
  ['an empty list in place of a scan', 'json', SCAN, '[]'],
  ["another scanner's clean report", 'sarif', SCAN, sarifOf([], { tool: { driver: { name: 'other' } } })],
  ['a test report in place of a scan', 'out', SCAN, junitOf({ adds: 'pass' })],
  ['an unrelated table', 'csv', TABLE, 'Title,Description,Labels\nMaps load slowly,,\n'],
  ['a table cut in a middle cell', 'csv', TABLE, cutAfter(TABLE, 'MD5 is')],
  ['a table cut in a last cell', 'csv', TABLE, cutAfter(TABLE, 'use,au')],
  ['a table cut in its header', 'csv', TABLE, cutAfter(TABLE, 'Title,Desc')],
  [
    'a cut table that never ended in a line break',
    'csv',
    'Title,Text\nWeak hash,MD5 is in use\nStale session,x',
    'Title,Text\nWeak hash,MD5 i',
  ],
  ['a list cut in a task', 'md', TASKS, cutAfter(TASKS, 'Rotate th')],
])('%s writes nothing, and waits for a review even with yes', async ([, suffix, first, second]) => {
  const { run, states, issues } = await syncInTurn(suffix, first, second);
  expect(run).toMatchObject({
    state: 'waiting',
    progress: expect.stringContaining('does not look like its set'),
  });
  expect(states).toEqual(['open', 'open']);
  expect((await issues()).flatMap(({ comments }) => comments)).toEqual([]);
});

test('an approval goes ahead with a source that did not look like its set', async () => {
  const { run, approve } = await syncInTurn('json', LIST, '[{"title":"Maps load slowly"}]');
  expect(outcomes(await approve(run))).toEqual(['created', 'closed', 'closed']);
});

test('an error page is not filed into a set of scans in which everything is fixed', async () => {
  const { run, states } = await syncInTurn('out', SCAN, sarifOf([]), 'Service unavailable');
  expect([run.state, states]).toEqual(['waiting', ['closed', 'closed']]);
});

test.for([
  '{"error":"rate limited","results":[]}',
  '{"total_count":2,"items":[{"title":"Weak hash"}]}',
  '{"data":[{"title":"Weak hash"}],"links":{"next":"/page/2"}}',
])('the reply %s closes nothing', async (reply) => {
  const { run, states } = await syncInTurn('json', LIST, reply);
  expect(states).toEqual(['open', 'open']);
  expect(run.notes).toContainEqual(expect.stringContaining('its list is not whole'));
});

test.for([
  [
    'a clean scan',
    'sarif',
    sarifOf([
      ['a', 'a.js'],
      ['b', 'a.js'],
      ['c', 'a.js'],
    ]),
    sarifOf([]),
    ['closed', 'closed', 'closed'],
  ],
  ['a scan with only new results', 'sarif', SCAN, sarifOf([['curly', 'b.js']]), ['closed', 'closed', 'open']],
  ['a scan whose results have no rule', 'sarif', sarifOf([[undefined, 'a.js']]), sarifOf([]), ['closed']],
  ['a table without its last row', 'csv', TABLE, `${cutAfter(TABLE, 'auth')}\n`, ['open', 'closed']],
  [
    'a table that never ends in a line break',
    'csv',
    TABLE.trim(),
    cutAfter(TABLE, 'auth'),
    ['open', 'closed'],
  ],
  [
    'a ticked task beside a new one',
    'md',
    '- [ ] Rotate the keys\n',
    '- [x] Rotate the keys\n- [ ] Order paper\n',
    ['closed', 'open'],
  ],
  [
    'a whole reply',
    'json',
    LIST,
    '{"errors":[],"total":1,"next":null,"items":[{"title":"Weak hash"}]}',
    ['open', 'closed'],
  ],
])('%s closes without a person', async ([, suffix, first, second, expected]) => {
  const { run, states } = await syncInTurn(suffix, first, second);
  expect([run.state, states]).toEqual(['done', expected]);
});

test('a task that seems only reworded is neither closed nor filed again without a review', async () => {
  const { run, states } = await syncInTurn('md', TASKS, TASKS.replace('the cert', 'the TLS cert'));
  expect([run.progress, states]).toEqual(['1 likely duplicate to review', ['open', 'open']]);
});
