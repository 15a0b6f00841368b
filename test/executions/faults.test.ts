import { expect, onTestFinished, test, vi } from 'vitest';
import { admitInlineRun } from '../../src/filing/intake/store-inline-run.ts';
import { readRun } from '../../src/filing/run.ts';
import { logStart } from '../../src/filing/writing/audit.ts';
import { fileBatch } from '../../src/filing/writing/batch.ts';
import { draftReminder } from '../../src/reminders/admit.ts';
import { deliver } from '../../src/reminders/deliver.ts';
import { addExecution } from '../../src/store/executions.ts';
import { readFindings } from '../../src/store/findings.ts';
import { once } from '../../src/store/once.ts';
import { openTracker } from '../../src/trackers/open.ts';
import { attempt } from '../support/attempt.ts';
import { freshStore } from '../support/store.ts';

const { signal } = new AbortController();

test.each([
  [new RangeError('too deep'), 2, false],
  [new RangeError('too deep'), 3, true],
  [new TypeError('not a function'), 3, true],
  [new TypeError('fetch failed', { cause: new Error('ECONNRESET') }), 50, false],
  [new Error('disk full'), 50, false],
])('%s at attempt %i ends the activity: %s', async (error, number, nonRetryable) => {
  const failing = attempt(await freshStore(), { info: { attempt: number } }, () => Promise.reject(error));
  await expect(failing).rejects.toMatchObject({
    nonRetryable,
    message: expect.stringContaining(error.message),
  });
});

test('a fault in the middle of a write fails that finding alone, and leaves nothing of it', async () => {
  const store = await freshStore();
  await admitInlineRun(store, 'run', { notes: '## One\n\nA.\n\n## Two\n\nB.\n\n## Three\n\nC.\n' });
  await logStart(store, await readRun(store, 'run'));
  const tracker = await openTracker(store, 'local', {});
  const create = tracker.create.bind(tracker);
  let tries = 0;
  tracker.create = async (...args) => {
    const created = await create(...args);
    if (!JSON.stringify(args).includes('Two')) return created;
    tries++;
    const send = () => Promise.reject(new RangeError('too deep'));
    return once(store, { key: 'more', author: 'run', receiver: 'keyed', deadlineMs: 10_000, send });
  };

  await fileBatch(store, await readRun(store, 'run'), async () => tracker, signal);

  const findings = await readFindings(store, 'run', {});
  expect([tries, ...findings.map(({ outcome }) => outcome)]).toEqual([3, 'created', 'failed', 'created']);
  expect(findings[1].result.error).toMatchObject({
    code: 'internal',
    message: expect.stringContaining('RangeError: too deep'),
  });
  expect((await store.query('select number from local_issues')).rows).toHaveLength(2);
});

test('a fault in a channel fails that delivery at the third try', async () => {
  const store = await freshStore();
  await addExecution(store, await draftReminder(store, 'tea', { text: 'Tea', in: '1m', to: ['inbox'] }));
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => {
    throw new RangeError('too long');
  });
  onTestFinished(() => timeout.mockRestore());
  const delivery = { channel: 'inbox', dueAt: Date.now(), late: false, missed: 0, round: 0 };
  await expect(deliver(store, 'tea', delivery, 2)).rejects.toThrow('too long');
  expect(await deliver(store, 'tea', delivery, 3)).toBe('failed');
});
