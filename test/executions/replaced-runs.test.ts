// A worker goes on with a run that Temporal has lost, terminated or closed, until it next talks to the server.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { abandonExecution } from '../../src/executions/end.ts';
import { addSecrets, listExecutionsWithSecrets } from '../../src/home/secrets.ts';
import { readLine } from '../../src/store/audit-lines.ts';
import { addExecution, readExecution, reopenExecution } from '../../src/store/executions.ts';
import { withWorktreeLock } from '../../src/work/git/worktree-lock.ts';
import { createActivities } from '../../worker/activities.ts';
import { attempt } from '../support/attempt.ts';
import { freshStore } from '../support/store.ts';

const RUNNING = { state: 'running', progress: 'running' };
const FAILED = { state: 'failed', progress: 'failed' };
const NOTES = { notes: 'The sum is wrong', yes: true };

/**
 * `newRun()` gives a function that does activities for a run of the workflow "one", which is then its latest.
 * Its `frozenIn` lets other things happen after an activity has begun.
 */
async function setUp(kind = 'issueRun') {
  const store = await freshStore();
  const { main } = createActivities({ store, indexed: false });
  let runs = 0;
  const client = {
    withDeadline: (_, call) => call(),
    workflow: { getHandle: () => ({ describe: async () => ({ runId: `run-${runs}` }) }) },
  };
  function newRun() {
    const info = { workflowType: kind, workflowExecution: { workflowId: 'one', runId: `run-${++runs}` } };
    const frozenIn = (activity, meanwhile) =>
      attempt(store, { client, info }, async () => {
        await meanwhile?.();
        return activity(main);
      });
    return Object.assign((name, ...args) => frozenIn(() => main[name](...args)), { frozenIn });
  }
  const add = (request) =>
    addExecution(store, { id: 'one', kind, summary: '', requestDigest: '', input: {}, request });
  const read = () => readExecution(store, 'one');
  return { store, newRun, add, read, state: async () => (await read()).execution.state };
}

test.each([
  ['issueRun', 'admitRun', NOTES],
  ['reminder', 'admitReminder', { text: 'Tea', in: '1h' }],
  ['webFetch', 'admitFetch', { url: 'https://example.com' }],
  ['command', 'admitCommand'],
  ['watch', 'loadWatch'],
  ['work', 'admitWork'],
])('once a run of a %s is admitted, an earlier one cannot end it', async (kind, admit, input) => {
  const { store, newRun, add, state } = await setUp(kind);
  if (!input) await add({ target: 'local' });
  const lost = newRun();
  await lost(admit, input);
  await addSecrets(store.home, 'one', { token: 'needed' });

  await lost.frozenIn(
    ({ recordStatus }) => recordStatus(FAILED, 20),
    () => newRun()(admit, {}),
  );
  expect([await state(), await listExecutionsWithSecrets(store.home)]).toEqual([
    expect.not.stringMatching('failed'),
    ['one'],
  ]);
  await expect(lost(admit, {})).rejects.toThrow('taken over');
});

test('an execution is not abandoned if a run was admitted after it was seen without one', async () => {
  const { store, newRun, read, state } = await setUp();
  await newRun()('admitRun', NOTES);
  await store.query('update executions set updated_at = 0');
  const seen = await read();
  await newRun()('admitRun', {});
  await abandonExecution(store, seen, FAILED);
  expect(await state()).toBe('running');
});

test("a terminated run's late report does not bring back what was abandoned", async () => {
  const { store, newRun, read, state } = await setUp();
  const terminated = newRun();
  await terminated('admitRun', NOTES);
  await terminated('recordStatus', RUNNING, 3);
  await abandonExecution(store, await read(), FAILED);
  await terminated('recordStatus', RUNNING, 20);
  expect(await state()).toBe('failed');
});

test.each([
  ['before', () => {}],
  ['after', (retry) => retry('admitRun', {})],
])("a late close, %s a retry's start, does not write its last line", async (_, start) => {
  const { store, newRun, read } = await setUp();
  const first = newRun();
  await first('admitRun', NOTES);
  await first('recordStatus', await first('closeRun', {}), 20);
  const retry = newRun();
  const lateClose = first.frozenIn(
    ({ closeRun }) => closeRun({}),
    async () => {
      await reopenExecution(store, await read());
      await start(retry);
    },
  );
  await expect(lateClose).rejects.toThrow('taken over');
  await retry('closeRun', { cancelled: true });
  expect(await readLine(store, 'one', 'end/1')).toMatchObject({ state: 'cancelled' });
});

test('an attempt that gets the lock of a worktree after its run was overtaken changes nothing', async () => {
  const { store, newRun, add } = await setUp('work');
  await add({ target: 'local', worktree: join(store.home.root, 'worktree') });
  const change = vi.fn();
  const lateChange = newRun().frozenIn(
    () => withWorktreeLock({ store, id: 'one', run: 'run-1' }, change),
    () => newRun()('admitWork'),
  );
  await expect(lateChange).rejects.toThrow('taken over');
  expect(change).not.toHaveBeenCalled();
});
