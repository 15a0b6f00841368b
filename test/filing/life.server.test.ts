/** What `--key` and `--sync` close, reopen and leave alone. */
import { expect, test } from 'vitest';
import { onEachTracker } from '../support/each-tracker.ts';
import { outcomes } from '../support/filer.ts';
import { auditLines } from '../support/home.ts';
import { junitOf, sarifOf } from '../support/reports.ts';

const scanOf = (...rules) => sarifOf(rules.map((rule) => [rule, 'src/a.js']));
const states = (issues) => issues.map(({ state, comments }) => `${state} ${comments.length}`);

onEachTracker((newTracker, hosted) => {
  /** On a hosted tracker each run has a new home, as in CI, and so knows only what the markers say. */
  async function inCi() {
    const tracker = await newTracker();
    const file = async (options) => (hosted ? await tracker.newHome() : tracker).file(options);
    return { ...tracker, file, sync: (text, more) => file({ text, sync: 'lint', ...more }) };
  }

  test('a key makes repeats one issue, and reopens it unless it is not planned', async () => {
    const { file, person, issues } = await inCi();
    const night = (text) => file({ text: `Nightly build failed\n\n${text}`, one: true, key: 'nightly' });
    expect(outcomes(await night('Job 1.'))).toEqual(['created']);
    expect(outcomes(await night('Job 2.'))).toEqual(['commented']);
    expect(outcomes(await night('Job 2.'))).toEqual(['exists']);
    for (let round = 0; round < 2; round++) {
      await person.close(1);
      expect(outcomes(await night('Job 2.'))).toEqual(['reopened']);
    }
    expect(states(await issues())).toEqual(['open 3']);
    await person.close(1, 'not_planned');
    expect((await night('Job 2.')).findings).toMatchObject([
      { outcome: 'exists', issueClosed: 'not_planned' },
    ]);
    expect(states(await issues())).toEqual(['closed 3']);
  });

  test('without a flag, a finding whose issue is closed says so', async () => {
    const { file, person } = await newTracker();
    await file({ text: 'The export is empty' });
    await person.close(1);
    expect((await file({ text: 'The export is empty' })).findings).toMatchObject([
      { outcome: 'exists', issueClosed: 'completed', warnings: [expect.stringContaining('#1 is closed')] },
    ]);
  });

  test('what leaves a set is closed and what returns is reopened, each time, and nothing else is touched', async () => {
    const { sync, file, issues } = await inCi();
    await sync(scanOf('a', 'b'));
    await file({ text: scanOf('other'), sync: 'other' });
    await file({ text: scanOf('loose') });
    for (const round of [1, 3]) {
      const fixed = await sync(scanOf('a'));
      expect(outcomes(fixed)).toEqual(['exists', 'closed']);
      expect(auditLines(fixed.log)[2]).toMatchObject({ action: 'close', issue: { number: 2 } });
      expect(outcomes(await sync(scanOf('a')))).toEqual(['exists']);
      expect(states(await issues())).toEqual(['open 0', `closed ${round}`, 'open 0', 'open 0']);
      expect(outcomes(await sync(scanOf('a', 'b')))).toEqual(['exists', 'reopened']);
    }
    expect(outcomes(await sync(scanOf()))).toEqual(['closed', 'closed']);
    expect(states(await issues())).toEqual(['closed 1', 'closed 5', 'open 0', 'open 0']);
  });

  test("a person's closing and reopening stand, but a fix that they closed is reopened when it regresses", async () => {
    const { sync, person, issues } = await inCi();
    await sync(scanOf('stays', 'unplanned', 'fixed', 'reopened'));
    await person.close(1);
    await person.close(2, 'not_planned');
    await person.close(3);
    const first = await sync(scanOf('stays'));
    expect(first.findings).toMatchObject([
      { outcome: 'exists', issueClosed: 'completed', warnings: [expect.stringContaining('stays closed')] },
      { outcome: 'skipped', issue: { number: 3 } },
      { outcome: 'closed', issue: { number: 4 } },
    ]);
    await person.reopen(4);
    const second = await sync(scanOf('stays', 'unplanned', 'fixed'));
    expect(outcomes(second)).toEqual(['exists', 'exists', 'reopened']);
    expect(second.findings[1].issueClosed).toBe('not_planned');
    expect(second.notes).toContainEqual(expect.stringContaining('#4 has left the set'));
    expect((await issues()).map(({ state }) => state)).toEqual(['closed', 'closed', 'open', 'open']);
  });

  test('an issue in two sets is closed once it has left both', async () => {
    const { file, issues } = await inCi();
    for (const sync of ['linux', 'macos']) await file({ text: junitOf({ adds: 'fail' }), sync });
    await file({ text: junitOf({ adds: 'pass' }), sync: 'linux' });
    expect(states(await issues())).toEqual(['open 0']);
    await file({ text: junitOf({ adds: 'pass' }), sync: 'macos' });
    expect(states(await issues())).toEqual(['closed 1']);
  });

  test.runIf(hosted)('a lost reply to any write of a closing or a reopening repeats nothing', async () => {
    const { file, proxy, issues } = await newTracker();
    await file({ text: scanOf('a'), sync: 'lint' });
    proxy.fault = ({ writes }) => (writes ? 'drop' : undefined);
    expect(outcomes(await file({ text: scanOf(), sync: 'lint' }))).toEqual(['closed']);
    expect(outcomes(await file({ text: scanOf('a'), sync: 'lint' }))).toEqual(['reopened']);
    expect(proxy.writes().filter(({ path }) => /issues\/1/.test(path))).toHaveLength(4);
    expect(states(await issues())).toEqual(['open 2']);
  });

  test.runIf(hosted)('a closing that lands after the reopening is put right by the next sync', async () => {
    const { file, proxy, issues } = await newTracker();
    const sync = (...rules) => file({ text: scanOf(...rules), sync: 'lint' });
    await sync('a');
    proxy.failNext(/PATCH/, 'late');
    await sync();
    await sync('a');
    await proxy.release();
    expect(states(await issues())).toEqual(['closed 2']);
    expect(outcomes(await sync('a'))).toEqual(['reopened']);
    expect(states(await issues())).toEqual(['open 2']);
  });

  test.runIf(hosted)('a twin that lands after the closing does not hide the regression', async () => {
    const { file, proxy, issues } = await newTracker();
    const sync = (...rules) => file({ text: scanOf(...rules), sync: 'lint' });
    proxy.failNext(/POST .*issues$/, 'late');
    await sync('a');
    await sync();
    await proxy.release();
    expect((await sync('a')).findings).toMatchObject([{ outcome: 'reopened', issue: { number: 1 } }]);
    expect(states(await issues())).toEqual(['open 2', 'closed 0']);
  });
});
