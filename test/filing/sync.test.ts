/** The rules of `--sync` and of sameness that no tracker has a part in. */
import { expect, test } from 'vitest';
import { filerOn, outcomes } from '../support/filer.ts';
import { junitOf, sarifOf } from '../support/reports.ts';
import { freshStore } from '../support/store.ts';

const scanOf = (count, run) =>
  sarifOf(
    Array.from({ length: count }, (_, n) => ['no-undef', `src/${n}.js`]),
    run,
  );

async function newSet(first) {
  const filer = filerOn(await freshStore(), 'local');
  const sync = (text, more) => filer.file({ text, sync: 'set', ...more });
  await sync(first);
  const open = async () => (await filer.issues()).filter(({ state }) => state === 'open').length;
  return { ...filer, sync, open };
}

test.for([
  ['is empty', ''],
  ['is blank', '\n'],
  ['is cut off', scanOf(2).slice(0, -20)],
  ['says that it failed', scanOf(0, { invocations: [{ executionSuccessful: false }] })],
  ['has no list of results', scanOf(0, { results: undefined })],
])('a scan that %s is refused, and closes nothing', async ([, text]) => {
  const { sync, open } = await newSet(scanOf(2));
  await expect(sync(text, { format: 'sarif' })).rejects.toMatchObject({ code: 'bad_source' });
  expect(await open()).toBe(2);
});

const error = { level: 'error', message: { text: 'Cannot parse src/1.js' } };
test.for([
  ['an error of the tool', scanOf(2), scanOf(1, { invocations: [{ toolExecutionNotifications: [error] }] })],
  ['a row that cannot be read', '{"title":"A"}\n{"title":"B"}\n', '{"title":"A"}\n{"title":"B\n'],
  ['a test file that did not load', junitOf({ adds: 'fail' }), junitOf({ 'test/cart.test.ts': 'fail' })],
])('%s closes nothing, and the run says so', async ([, first, second]) => {
  const { sync, open } = await newSet(first);
  expect((await sync(second)).notes).toContainEqual(expect.stringContaining('nothing is closed'));
  expect(await open()).toBe(2);
});

test('closing most of a large set asks first, also with yes', async () => {
  const { sync, approve, open } = await newSet(scanOf(20));
  expect((await sync(scanOf(10))).totals.closed).toBe(10);
  const asked = await sync(scanOf(4));
  expect(asked).toMatchObject({ state: 'waiting', progress: expect.stringContaining('closing 6 issues') });
  expect(await open()).toBe(10);
  await approve(asked, [{ finding: 5, action: 'skip' }]);
  expect(await open()).toBe(5);
  await sync(scanOf(20));
  expect((await sync(scanOf(0), { allowMassClose: true })).totals.closed).toBe(20);
});

test('a skipped test keeps its issue, and a test that passes closes it', async () => {
  const { sync, issues } = await newSet(junitOf({ adds: 'fail', empties: 'fail' }));
  expect(outcomes(await sync(junitOf({ adds: 'skip', empties: 'pass' })))).toEqual(['closed']);
  expect(await issues()).toMatchObject([{ state: 'open' }, { state: 'closed' }]);
});

test('a to-do file closes what is ticked or gone, down to its last task', async () => {
  const tasks = (...boxes) =>
    `# To do\n\n${['Renew the certificate', 'Rotate the keys'].map((task, at) => `- [${boxes[at]}] ${task}\n`).join('')}`;
  const { sync } = await newSet(tasks(' ', ' '));
  expect(outcomes(await sync(tasks('x', ' ')))).toEqual(['exists', 'closed']);
  expect(outcomes(await sync(tasks('x', 'x')))).toEqual(['closed']);
  expect(outcomes(await sync(tasks(' ', 'x')))).toEqual(['reopened']);
});

test.for([
  [{ action: 'comment', issue: 1 }, ['open']],
  [{ action: 'skip' }, ['open']],
  [{ action: 'create' }, ['closed', 'open']],
])('the issue of a reworded task waits for the review, which decides %j', async ([decision, states]) => {
  const { sync, approve, issues, open } = await newSet('- [ ] Renew the certificate\n');
  const reworded = () => sync('- [ ] Renew the TLS certificate\n', { ifSure: true });
  const asked = await reworded();
  expect([asked.progress, await open()]).toEqual(['1 likely duplicate to review', 1]);
  await approve(asked, [{ finding: 1, ...decision }]);
  expect((await reworded()).state).toBe('done');
  expect((await issues()).map(({ state }) => state)).toEqual(states);
  await sync('[]');
  expect(await open()).toBe(0);
});

test.for([
  ['set.json', '[]'],
  ['set.csv', 'title,body\r\n'],
  ['set.md', '# To do\n\n'],
])('%s without an item closes the rest of a set', async ([name, empty]) => {
  const { sync, write } = await newSet('[{"title":"Weak hash"}]');
  expect(outcomes(await sync(undefined, { sources: [write(name, empty)] }))).toEqual(['closed']);
});

test.for([
  ['/home/ana/shop/', '/builds/7/', ['src/a.js', 'lib/b.js']],
  ['/home/ana/src/shop/', 'C:/agent/_work/1/s/', ['src/a.js', 'src/b.js']],
  ['/home/ana/shop/', '/builds/7/', ['src/api/a.js']],
])('scans in %s and %s, which are not here, are the same', async ([first, second, files]) => {
  const { file } = filerOn(await freshStore(), 'local');
  const results = files.map((name) => ['no-undef', name]);
  const scan = (root) => file({ text: sarifOf(results, { root: new URL(`file:${root}`).href }) });
  expect((await scan(first)).findings[0].title).toContain(`(${files[0]})`);
  expect((await scan(second)).totals.exists).toBe(files.length);
});

test.for([
  ['exists', "Don't show the log-in page twice", 'Don’t show the log in page, twice!'],
  ['exists', 'The "Save" button is grey', 'The Save button is grey.'],
  ['created', 'The check a != b is wrong', 'The check a = b is wrong'],
  ['created', 'The limit is 1.5 MB', 'The limit is 15 MB'],
  ['created', 'Support C', 'Support C++'],
])('%s: "%s", then "%s"', async ([outcome, first, second]) => {
  const { file } = filerOn(await freshStore(), 'local');
  await file({ text: first });
  expect(outcomes(await file({ text: second }))).toEqual([outcome]);
});

test.for([
  [{ key: ' ' }, /--key needs a name/],
  [{ sync: '' }, /--sync needs a name/],
  [{ key: 'a', sync: 'b' }, /cannot be combined with --sync/],
  [{ key: 'a', text: scanOf(2) }, /holds 2\. Add --one/],
])('refuses %j', async ([options, message]) => {
  const { file } = filerOn(await freshStore(), 'local');
  await expect(file({ text: 'A fault', ...options })).rejects.toThrow(message);
});

test("a project's local tracker has its own issues and numbers", async () => {
  const { file, issues } = filerOn(await freshStore(), 'local');
  await file({ text: 'The cart is empty' });
  expect((await file({ text: 'The cart is empty', to: 'local:Shop' })).findings).toMatchObject([
    { outcome: 'created', issue: { number: 1, url: 'oncely://local/shop/issues/1' } },
  ]);
  expect(await issues()).toMatchObject([{ url: 'oncely://local/issues/1' }]);
});
