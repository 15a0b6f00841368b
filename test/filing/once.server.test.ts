import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, inject, test } from 'vitest';
import { auditLines, testHome } from '../support/home.ts';
import { notesOf, screenshot, titlesOf } from '../support/notes.ts';

const home = testHome();
let oncely;
beforeAll(async () => {
  oncely = await home.sdk();
});

const file = (name, content, options) =>
  oncely.file({ sources: [home.write(name, content)], yes: true, ...options });
const outcomes = (run) => run.findings.map(({ outcome }) => outcome);

test('the same notes again add only what is new, whatever the line ends or the order', async () => {
  const [a, b, c] = titlesOf('again', 3);
  const first = await file('again.md', notesOf([a, b]));
  const second = await file('copy.md', notesOf([c, b, a]).replaceAll('\n', '\r\n'));
  expect(outcomes(first)).toEqual(['created', 'created']);
  expect(outcomes(second)).toEqual(['created', 'exists', 'exists']);
  expect(second.findings[2].issue).toEqual(first.findings[0].issue);
});

test('runs that race file each finding once between them', async () => {
  const titles = titlesOf('race', 120);
  const runs = await Promise.all([1, 2, 3].map(() => oncely.file({ text: notesOf(titles), yes: true })));
  expect(runs.flatMap(outcomes).filter((outcome) => outcome === 'created')).toHaveLength(120);
  expect((await oncely.issues({ search: 'race' })).map(({ title }) => title).sort()).toEqual(
    titles.toSorted(),
  );
});

test('changed text under the same title becomes one comment, but only from the same source and on an open issue', async () => {
  const notes = (text) => `## Export stalls\n\n${text}\n\n## Import stalls\n\nUnchanged.\n`;
  const { number } = (await file('topic.md', notes('At row 10.'))).findings[0].issue;
  expect(outcomes(await file('topic.md', notes('At row 20.')))).toEqual(['commented', 'exists']);
  expect(outcomes(await file('topic.md', notes('At row 20.')))).toEqual(['exists', 'exists']);
  expect((await oncely.issue(number)).comments.map(({ body }) => body)).toEqual([
    expect.stringContaining('At row 20.'),
  ]);
  expect(outcomes(await file('elsewhere/topic.md', notes('At row 30.')))[0]).toBe('created');
  await oncely.changeIssue(number, { state: 'closed' });
  expect(outcomes(await file('topic.md', notes('At row 10.')))[0]).toBe('exists');
  expect(outcomes(await file('topic.md', notes('At row 40.')))[0]).toBe('created');
});

test('two findings with one title are two issues', async () => {
  const run = await file(
    'twins.json',
    JSON.stringify(['In the header.', 'In the footer.'].map((text) => ({ title: 'Typo', text }))),
  );
  expect(outcomes(run)).toEqual(['created', 'created']);
});

test('a finding with its own ID stays one issue when it is reworded', async () => {
  const row = (title) =>
    JSON.stringify([{ id: 'SEC-7', title, text: 'A leaked table gives up every login within hours.' }]);
  const first = await file('a.json', row('Weak hash'));
  const second = await file('b.json', row('MD5 is used for passwords'));
  expect(second.findings[0]).toMatchObject({ outcome: 'commented', issue: first.findings[0].issue });
});

test('row numbers of different files are not taken for the same finding', async () => {
  await file('shop.json', JSON.stringify([{ id: 1, title: 'Cart is empty' }]));
  expect(outcomes(await file('blog.json', JSON.stringify([{ id: 1, title: 'Feed is stale' }])))).toEqual([
    'created',
  ]);
  expect(outcomes(await file('shop (2).json', JSON.stringify([{ id: 1, title: 'Cart is empty' }])))).toEqual([
    'exists',
  ]);
  expect(
    outcomes(await file('shop.json', JSON.stringify([{ id: 1, title: 'The cart is empty after a login' }]))),
  ).toEqual(['commented']);
});

test('a new screenshot for a filed finding is added to its issue', async () => {
  const ask = (name) => oncely.file({ text: 'The logo is blurred', attach: [name], yes: true });
  const [one, two] = [home.write('one.png', screenshot()), home.write('two.png', screenshot())];
  const { number } = (await ask(one)).findings[0].issue;
  expect([outcomes(await ask(two)), outcomes(await ask(two))]).toEqual([['commented'], ['exists']]);
  expect((await oncely.issue(number)).attachments.map(({ name }) => name)).toEqual(['one.png', 'two.png']);
});

test('an ID stands for one request', async () => {
  const first = await oncely.file({ text: 'Named run', id: 'named', yes: true });
  expect(await oncely.file({ text: 'Named run', id: 'named', yes: true })).toEqual(first);
  await expect(oncely.file({ text: 'Another run', id: 'named', yes: true })).rejects.toMatchObject({
    code: 'id_conflict',
  });
  await expect(oncely.file({ text: 'Escape', id: '../x' })).rejects.toMatchObject({ code: 'bad_input' });
});

// This test is slow, so on PostgreSQL only `npm run test:postgres` runs it.
test.skipIf(inject('postgres') && !inject('everything'))(
  '100 runs started together get 100 IDs, 100 intact logs and their own attachments',
  { tags: 'crash' },
  async () => {
    const shots = Array.from({ length: 100 }, screenshot);
    const runs = await Promise.all(
      shots.map((bytes, n) =>
        oncely.file({ text: `Crowd ${n}`, attach: [home.write(`${n}/shot.png`, bytes)], yes: true }),
      ),
    );
    expect(new Set(runs.map(({ id }) => id)).size).toBe(100);
    for (const [n, run] of runs.entries()) {
      expect(run.id).toMatch(/^\d{8}T\d{9}Z-[0-9a-f]{16}$/);
      expect(auditLines(run.log).map((line) => [line.run, line.title ?? line.event])).toEqual(
        ['start', `Crowd ${n}`, 'end'].map((what) => [run.id, what]),
      );
      const { attachments } = await oncely.issue(run.findings[0].issue.number);
      expect(attachments.map(({ url }) => readFileSync(fileURLToPath(url)))).toEqual([shots[n]]);
    }
  },
);
