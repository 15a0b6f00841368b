/** One problem gets one issue, whatever words, folder or fingerprint it comes with. */
import { expect, test } from 'vitest';
import { onEachTracker } from '../support/each-tracker.ts';
import { outcomes } from '../support/filer.ts';
import { sarifOf } from '../support/reports.ts';

const SENTENCE = 'The checkout page crashes when the cart is empty';
const REWORDED = 'Checkout crashes with an empty cart';

onEachTracker((newTracker) => {
  test('a full stop makes no new finding, and other words are named as a likely duplicate', async () => {
    const { file, approve, issues } = await newTracker();
    await file({ text: SENTENCE });
    expect(outcomes(await file({ text: `${SENTENCE}.` }))).toEqual(['exists']);

    const held = await file({ text: REWORDED, ifSure: true });
    expect(held).toMatchObject({ state: 'waiting', progress: '1 likely duplicate to review' });
    expect(held.findings).toMatchObject([{ outcome: null, duplicateOf: { issue: { number: 1 } } }]);
    await approve(held, [{ finding: 1, action: 'comment', issue: 1 }]);
    expect((await file({ text: REWORDED, ifSure: true })).findings).toMatchObject([
      { outcome: 'exists', issue: { number: 1 } },
    ]);
    expect(await issues()).toMatchObject([{ comments: [{ body: expect.stringContaining(REWORDED) }] }]);
  });

  test("a person's issue and an earlier finding are originals too; yes warns, and a skip is remembered", async () => {
    const { file, approve, person, issues } = await newTracker();
    await person.create(SENTENCE, 'Seen in Firefox.');
    await approve(await file({ text: REWORDED, ifSure: true }), [{ finding: 1, action: 'skip' }]);
    expect((await file({ text: REWORDED })).findings).toMatchObject([
      { outcome: 'skipped', warnings: [expect.stringContaining('as a duplicate of #1')] },
    ]);

    const titles = ['Password reset emails are never sent', 'No email is sent for a password reset'];
    const run = await file({ text: JSON.stringify(titles.map((title) => ({ title }))) });
    expect(run.findings).toMatchObject([
      { outcome: 'created', warnings: [] },
      {
        outcome: 'created',
        duplicateOf: { finding: 1, issue: { number: 2 } },
        warnings: [expect.stringContaining('likely duplicate of #2')],
      },
    ]);
    expect(await issues()).toHaveLength(3);
  });

  test('two checkouts of one commit give the same issues, with paths from the root', async () => {
    const { file, write, cwd, issues } = await newTracker();
    const results = [
      ['no-undef', 'api/index.js'],
      ['no-undef', 'web/index.js'],
    ];
    const scan = (checkout) => {
      write(`${checkout}/.git/HEAD`, '');
      const root = `file://${encodeURI(`${cwd}/${checkout}`)}/`;
      return file({ sources: [write(`${checkout}.sarif`, sarifOf(results, { root }))], ifSure: true });
    };
    expect(outcomes(await scan('shop'))).toEqual(['created', 'created']);
    expect(outcomes(await scan('builds/my shop'))).toEqual(['exists', 'exists']);
    const filed = await issues();
    expect(filed.map(({ title }) => title)).toEqual([
      'The rule no-undef is broken (api/index.js)',
      'The rule no-undef is broken (web/index.js)',
    ]);
    expect(filed[0].body).toContain('**Location:** `api/index.js:1`');
  });

  test('new fingerprints on each scan make no new issue, but a second result of the same kind does', async () => {
    const { file } = await newTracker();
    let hash = 0;
    const scan = async (...lines) => {
      const run = await file({ text: sarifOf(lines.map((line) => ['eqeqeq', 'a.js', line, `h${++hash}`])) });
      return run.findings.map(({ outcome, issue }) => `${outcome} ${issue.number}`);
    };
    expect(await scan(10, 20)).toEqual(['created 1', 'created 2']);
    expect(await scan(20, 10)).toEqual(['exists 2', 'exists 1']);
    expect(await scan(5, 11, 20)).toEqual(['exists 1', 'created 3', 'exists 2']);
  });

  test('a finding that was sent to another tracker goes there again', async () => {
    const { file, approve, another, issues } = await newTracker();
    const to = await another();
    const text = JSON.stringify([{ title: 'Cart total is wrong' }, { title: 'The manual lacks an index' }]);
    await approve(await file({ text, yes: false }), [{ finding: 2, to }]);
    expect((await file({ text })).findings).toMatchObject([
      { outcome: 'exists' },
      { outcome: 'exists', target: to },
    ]);
    expect(await issues()).toMatchObject([{ title: 'Cart total is wrong' }]);
    expect(await issues(to)).toMatchObject([{ title: 'The manual lacks an index' }]);
  });

  test('a dry run says what is new, changed, there and gone, and writes nothing', async () => {
    const { file, preview, issues } = await newTracker();
    const set = (...rows) => ({
      text: JSON.stringify(rows.map(([id, title]) => ({ id, title }))),
      sync: 'audit',
    });
    await file(set(['A-1', 'Weak hash'], ['A-2', 'Open redirect'], ['A-3', 'Stale session']));
    const before = await issues();
    const { findings } = await preview(
      set(['A-1', 'Weak hash'], ['A-2', 'Redirects anywhere'], ['A-4', 'No CSP']),
    );
    expect(findings.map(({ action, issue }) => [action, issue?.number])).toEqual([
      ['none', 1],
      ['comment', 2],
      ['create', undefined],
      ['close', 3],
    ]);
    expect(await issues()).toEqual(before);
  });
});
