// A worker goes on with a run that Temporal has lost, terminated or closed, until it next talks to the server.
import { asyncLocalStorage } from '@temporalio/activity';
import { expect, test } from 'vitest';
import { abandonExecution } from '../../src/executions/end.ts';
import { addSecrets, holdersOfSecrets } from '../../src/home/secrets.ts';
import { readLine } from '../../src/store/audit-lines.ts';
import { addExecution, readExecution, reopenExecution } from '../../src/store/executions.ts';
import { createActivities } from '../../worker/activities.ts';
import { freshStore } from '../support/store.ts';

const RUNNING = { state: 'running', progress: 'running' };
const FAILED = { state: 'failed', progress: 'failed' };
const NOTES = { notes: 'The sum is wrong', yes: true };

/** `newRun()` gives the activities of a run of the workflow "one", which is then its latest. */
async function setUp() {
  const store = await freshStore();
  const { main } = createActivities({ store, indexed: false });
  let runs = 0;
  const client = { workflow: { getHandle: () => ({ describe: async () => ({ runId: `run-${runs}` }) }) } };
  function newRun() {
    const context = { client, info: { workflowExecution: { workflowId: 'one', runId: `run-${++runs}` } } };
    return (name, ...args) => asyncLocalStorage.run(context, () => main[name](...args));
  }
  const read = () => readExecution(store, 'one');
  return { store, newRun, read, state: async () => (await read()).execution.state };
}

test.each([
  ['issueRun', 'admitRun', NOTES],
  ['reminder', 'admitReminder', { text: 'Tea', in: '1h' }],
  ['webFetch', 'admitFetch', { url: 'https://example.com' }],
  ['command', 'admitCommand'],
  ['watch', 'admitWatch'],
  ['work', 'admitWork'],
])('once a run of a %s is admitted, an earlier one cannot end it', async (kind, admit, input) => {
  const { store, newRun, state } = await setUp();
  const request = { target: 'local' };
  if (!input)
    await addExecution(store, { id: 'one', kind, summary: '', requestDigest: '', input: {}, request });
  const lost = newRun();
  await lost(admit, input);
  await addSecrets(store.home, 'one', { token: 'needed' });

  const next = newRun();
  await next(admit, {});
  await lost(admit, {});
  await lost('recordStatus', FAILED, 20);
  expect(await holdersOfSecrets(store.home)).toEqual(['one']);
  await next('recordStatus', RUNNING, 3);
  expect(await state()).toBe('running');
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
  await abandonExecution(store, await read(), FAILED);
  await terminated('recordStatus', RUNNING, 20);
  expect(await state()).toBe('failed');
});

test("a late close does not write the last line of a retry's log", async () => {
  const { store, newRun, read } = await setUp();
  const first = newRun();
  await first('admitRun', NOTES);
  await first('recordStatus', await first('closeRun', {}), 20);
  await reopenExecution(store, await read());
  await expect(first('closeRun', {})).rejects.toThrow('taken over');

  const retry = newRun();
  await retry('admitRun', {});
  await expect(first('closeRun', {})).rejects.toThrow('taken over');
  expect(await readLine(store, 'one', 'end/1')).toBeUndefined();
  await retry('closeRun', { cancelled: true });
  expect(await readLine(store, 'one', 'end/1')).toMatchObject({ state: 'cancelled' });
});

test('a retry that an older release admitted, which noted no run, is closed by its run', async () => {
  const { store, newRun, read } = await setUp();
  const first = newRun();
  await first('admitRun', NOTES);
  await first('recordStatus', await first('closeRun', {}), 20);
  await reopenExecution(store, await read());
  expect(await newRun()('closeRun', { cancelled: true })).toMatchObject({ state: 'cancelled' });
});
