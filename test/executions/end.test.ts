import { expect, test, vi } from 'vitest';
import { abandonExecution, endExecution, sweepSecrets } from '../../src/executions/end.ts';
import { startWorkflow } from '../../src/executions/start.ts';
import { addSecrets, listExecutionsWithSecrets } from '../../src/home/secrets.ts';
import { addExecution, readExecution, reopenExecution } from '../../src/store/executions.ts';
import { saveStatus } from '../../src/store/statuses.ts';
import { reconcileAll } from '../../worker/reconciler.ts';
import { freshStore } from '../support/store.ts';

const add = (store, id) =>
  addExecution(store, { id, kind: 'reminder', summary: id, requestDigest: id, input: {}, request: {} });
const FAILED = { state: 'failed', progress: 'failed' };

test("an end deletes the execution's secrets, and the same report made late leaves those of a retry", async () => {
  const store = await freshStore();
  const report = () =>
    endExecution(store, 'one', FAILED, { run: 'first', event: 9, isLatest: async () => true });
  await add(store, 'one');
  await addSecrets(store.home, 'one', { token: 'old' });
  await report();
  expect(await listExecutionsWithSecrets(store.home)).toEqual([]);

  await reopenExecution(store, await readExecution(store, 'one'));
  await addSecrets(store.home, 'one', { token: 'new' });
  await report();
  expect(await listExecutionsWithSecrets(store.home)).toEqual(['one']);
});

test('an end that is rolled back leaves the secrets, since the workflow may yet start again', async () => {
  const store = await freshStore();
  const terminated = { ...FAILED, error: { code: 'engine', message: 'Terminated.' } };
  const abandon = async () => abandonExecution(store, await readExecution(store, 'one'), terminated);
  await add(store, 'one');
  await addSecrets(store.home, 'one', { token: 'needed' });
  await store.query('alter table inbox rename to away');
  await expect(abandon()).rejects.toThrow('inbox');
  expect(await listExecutionsWithSecrets(store.home)).toEqual(['one']);

  await store.query('alter table away rename to inbox');
  await abandon();
  expect(await listExecutionsWithSecrets(store.home)).toEqual([]);
});

test('a start that is answered after a retry leaves the retry to be started', async () => {
  const store = await freshStore();
  await add(store, 'one');
  const start = async () => {
    await endExecution(store, 'one', FAILED);
    await reopenExecution(store, await readExecution(store, 'one'));
  };
  await startWorkflow(store, { start }, await readExecution(store, 'one'));
  expect(await readExecution(store, 'one')).toMatchObject({ round: 1, started: false });
});

test('a sweep leaves only the secrets of what is live', async () => {
  const store = await freshStore();
  for (const id of ['live', 'ended-elsewhere']) await add(store, id);
  for (const id of ['live', 'ended-elsewhere', 'never-stored'])
    await addSecrets(store.home, id, { token: id });
  await saveStatus(store, 'ended-elsewhere', FAILED);
  await sweepSecrets(store);
  expect(await listExecutionsWithSecrets(store.home)).toEqual(['live']);
});

test('10,000 pending reminders are counted and not listed, and a terminated one among them is found', async () => {
  const store = await freshStore();
  await add(store, 'r0');
  await store.query(`with recursive n (i) as (select 1 union all select i + 1 from n where i < 9999)
    insert into executions (id, kind, round, started, state, summary, progress, details, fingerprint, input, request, created_at, updated_at)
    select 'r' || i, 'reminder', 0, 1, 'scheduled', '', '', '{}', '', '{}', '{}', 0, 0 from n`);
  await saveStatus(store, 'r0', { state: 'scheduled', progress: '' });
  const running = Array.from({ length: 10_000 }, (_, n) => ({ workflowId: `r${n}` }));
  const workflow = {
    count: vi.fn(async () => ({ count: running.length })),
    list: vi.fn(({ query }) => (query.includes('TemporalReportedProblems') ? [] : running)),
    getHandle: vi.fn(() => ({ describe: async () => ({ status: { name: 'TERMINATED' } }) })),
  };
  const context = { store, taskQueue: 'oncely', client: { workflow, withDeadline: (_, call) => call() } };
  const calls = () => Object.values(workflow).map(({ mock }) => mock.calls.length);

  await reconcileAll(context, false);
  // The one list is that of the stuck workflows.
  expect(calls()).toEqual([1, 1, 0]);
  running.shift();
  await reconcileAll(context, false);
  expect([calls(), (await readExecution(store, 'r0')).execution.state]).toEqual([[2, 3, 1], 'failed']);
});
