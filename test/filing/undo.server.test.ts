/** `oncely undo`, and the changes that `oncely issues` makes. */
import { expect, test } from 'vitest';
import { onEachTracker } from '../support/each-tracker.ts';
import { outcomes } from '../support/filer.ts';
import { auditLines } from '../support/home.ts';
import { notesOf, titlesOf } from '../support/notes.ts';
import { sarifOf } from '../support/reports.ts';

const shown = (issues) => issues.map(({ commentCount: _, ...issue }) => issue);

onEachTracker((newTracker, hosted) => {
  test('an undo shows first, closes what nobody has touched, and lets the notes be filed again', async () => {
    const { file, undo, approve, person, issues } = await newTracker();
    const text = notesOf(titlesOf('Stray', 3));
    const run = await file({ text });
    await person.comment(2, 'I am on it.');
    const asked = await undo(run, false);
    expect(asked.findings.map(({ action }) => action)).toEqual(['undo', 'skip', 'undo']);
    expect((await issues()).map(({ state }) => state)).toEqual(['open', 'open', 'open']);

    const undone = await approve(asked);
    expect(outcomes(undone)).toEqual(['undone', 'skipped', 'undone']);
    expect(undone.findings[1].warnings).toEqual(['#2 stays, since others changed its comments.']);
    expect(auditLines(undone.log)).toMatchObject([{ undoes: run.id }, { action: 'undo' }, {}, {}, {}]);
    const again = await file({ text, ifSure: true });
    expect(outcomes(again)).toEqual(['created', 'exists', 'created']);
    await undo(run);
    expect(outcomes(await file({ text }))).toEqual(['exists', 'exists', 'exists']);
    expect((await issues()).map(({ state }) => state)).toEqual(['closed', 'open', 'closed', 'open', 'open']);
  });

  test('an undo removes comments and restores edits', async () => {
    const { file, undo, approve, person, issues } = await newTracker();
    for (const title of ['Slow search', 'Broken logo']) await person.create(title, 'In my own words.');
    await person.comment(1, 'Me too.');
    const before = shown(await issues());
    const text = notesOf(['Cold cache', 'Missing asset', 'Being repaired']);
    const decisions = [
      { finding: 1, action: 'comment', issue: 1, labels: ['perf'], assignees: ['owner'] },
      { finding: 2, action: 'edit', issue: 2, labels: ['design'] },
      { finding: 3, action: 'status', issue: 2 },
    ];
    for (let round = 0; round < 2; round++) {
      const run = await approve(await file({ text, yes: false }), decisions);
      expect(await issues()).toMatchObject([
        { labels: ['perf'], assignees: ['owner'], comments: [{}, {}] },
        { labels: ['design'], title: 'Missing asset', body: expect.stringContaining('Being repaired') },
      ]);
      expect(outcomes(await undo(run))).toEqual(['undone', 'undone']);
      expect(shown(await issues())).toEqual(before);
    }
  });

  test.runIf(hosted)('an undo leaves a text that a person has changed since, and says so', async () => {
    const { file, undo, approve, person, issues, proxy } = await newTracker();
    await person.create('Broken logo', 'In my own words.');
    const asked = await file({ text: notesOf(['Missing asset']), yes: false });
    const run = await approve(asked, [{ finding: 1, action: 'edit', issue: 1 }]);
    await person.edit(1, { body: 'Rewritten.' });
    proxy.failNext(/PATCH/, 'drop');
    expect((await undo(run)).findings).toMatchObject([
      { outcome: 'undone', warnings: [expect.stringContaining('The body of #1 changed since')] },
    ]);
    expect(await issues()).toMatchObject([{ title: 'Broken logo', body: 'Rewritten.' }]);
  });

  test.runIf(hosted)(
    'a twin that lands after an undo is closed, and any home can file the notes again',
    async () => {
      const { file, undo, newHome, proxy, issues } = await newTracker();
      proxy.failNext(/POST .*issues$/, 'late');
      await undo(await file({ text: 'The cart is empty' }));
      await proxy.release();
      expect(outcomes(await (await newHome()).file({ text: 'The cart is empty' }))).toEqual(['created']);
      expect(outcomes(await file({ text: 'The cart is empty' }))).toEqual(['exists']);
      expect((await issues()).map(({ state }) => state)).toEqual(['closed', 'closed', 'open']);
    },
  );

  test('an undo leaves an issue that a later run took into a set', async () => {
    const { file, undo, issues } = await newTracker();
    const text = sarifOf([['no-undef', 'a.js']]);
    const run = await file({ text });
    await file({ text, sync: 'lint' });
    expect((await undo(run)).findings).toMatchObject([
      { outcome: 'skipped', warnings: ['#1 stays, since a later run took it into a set.'] },
    ]);
    expect(await issues()).toMatchObject([{ state: 'open' }]);
  });

  test('undoing a sync reopens what it closed, and the next sync closes it again', async () => {
    const { file, undo, issues } = await newTracker();
    await file({ text: sarifOf([['no-undef', 'a.js']]), sync: 'lint' });
    await undo(await file({ text: sarifOf([]), sync: 'lint' }));
    expect(await issues()).toMatchObject([{ state: 'open', comments: [] }]);
    expect(outcomes(await file({ text: sarifOf([]), sync: 'lint' }))).toEqual(['closed']);
    expect(await issues()).toMatchObject([{ state: 'closed', comments: [{}] }]);
  });

  test('an issue is commented on, closed with a reason, reopened and relabelled, each once', async () => {
    const { change, undo, person, issues } = await newTracker();
    await person.create('Dark mode', 'Please.');
    const closing = { comment: 'Not for now.', state: 'closed', reason: 'not_planned', addLabels: ['idea'] };
    expect(outcomes(await change(1, closing))).toEqual(['closed']);
    expect(outcomes(await change(1, closing))).toEqual(['exists']);
    expect(await issues()).toMatchObject([{ state: 'closed', reason: 'not_planned', comments: [{}] }]);

    const reopening = await change(1, { state: 'open', addLabels: ['ui'], removeLabels: ['IDEA'] });
    expect(auditLines(reopening.log)[1]).toMatchObject({
      outcome: 'reopened',
      changed: { addLabels: ['ui'] },
    });
    expect(await issues()).toMatchObject([{ state: 'open', labels: ['ui'] }]);
    await undo(reopening);
    const [issue] = await issues();
    expect(issue).toMatchObject({ reason: 'not_planned', labels: expect.arrayContaining(['idea']) });
    expect(issue.labels).not.toContain('ui');
  });
});
