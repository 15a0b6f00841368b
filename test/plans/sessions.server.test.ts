import { join } from 'node:path';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { homeWithEngine } from '../support/home.ts';
import { acceptedUpdates } from '../support/updates.ts';
import { action, modelOf } from './model.ts';

const home = homeWithEngine();
const oncely = await home.sdk();
const client = await home.temporal();

const listed = async (id) => (await oncely.list()).find((execution) => execution.id === id)?.state;

test('a selection survives kill -9 of server and worker, and is narrated once', async () => {
  const session = 'my session/../ü';
  expect((await home.json(['plan', 'on', '--session', session])).value.result).toBe('queued');
  await home.kill('keeper', 'server', 'worker');
  const plan = oncely.plan(session);
  expect(await plan.glance()).toEqual({ active: false, pending: true, news: true });
  expect((await oncely.status()).engine.pid).toBe(null);

  const { value } = await home.json(['plan', 'step', '--step-id', 'step 1', '--session', session]);
  expect(value).toMatchObject({
    active: true,
    notice: expect.stringContaining('Plan mode is on'),
    reminders: [],
  });
  expect(await plan.step('step 1')).toEqual(value);
  expect(await plan.step('step 2')).toMatchObject({ active: true, notice: null });
  expect(await listed((await plan.status()).id)).toBeUndefined();
});

test('a seeded mix of selections, steps, repeats and restarts keeps to the model', {
  tags: 'crash',
}, async () => {
  const plan = oncely.plan('model');
  const remind = async (text) => oncely.wait((await oncely.remind({ text, in: '0s', session: 'model' })).id);
  const play = modelOf({ ...plan, remind });
  const handle = client.workflow.getHandle((await plan.status()).id);
  const actions = fc.sample(action, { seed: 4, numRuns: 70 });
  const faults = {
    50: () => home.kill('worker'),
    58: () => home.kill('server'),
    // This client may still be waiting to reconnect to the new server.
    64: () => expect.poll(() => handle.terminate()).toBeDefined(),
  };
  let runs;
  for (const [index, one] of actions.entries()) {
    if (index === 49) runs = await handle.describe();
    // A kill lands while the request is under way.
    if (index === 64) await faults[index]();
    await Promise.all([play(one), index !== 64 && faults[index]?.()]);
  }
  for (const one of actions.filter(({ type }) => type === 'step')) await play(one);
  expect(runs.raw.workflowExecutionInfo.firstRunId).not.toBe(runs.runId);
});

test('of steps that run at once, one gets the notice', async () => {
  const plan = oncely.plan('parallel');
  await plan.on();
  const steps = await Promise.all(Array.from({ length: 14 }, (_, n) => plan.step(`step ${n}`)));
  expect(steps.filter(({ notice }) => notice)).toHaveLength(1);
});

test("a proposal's ID gives the first version again, and refuses another request", async () => {
  const plan = oncely.plan('named');
  const first = await plan.propose({ plans: ['A'], expireIn: '1d', id: 'one' });
  expect(await plan.propose({ id: 'one', expireIn: '1d', plans: ['A'] })).toEqual(first);
  for (const other of [{ plans: ['B'], expireIn: '1d' }, { plans: ['A'] }])
    await expect(plan.propose({ ...other, id: 'one' })).rejects.toMatchObject({ code: 'id_conflict' });
  expect(await plan.status()).toEqual(first);
});

test('a person revises and then chooses from the command line', async () => {
  const plan = oncely.plan('cli');
  const run = (...args) => home.json(['plan', ...args, '--session', 'cli']);
  await plan.propose({ plans: ['First try'] });
  await run('revise', 'Give me two');
  expect((await plan.step('1')).notice).toContain('Give me two');
  await plan.propose({ plans: ['Unread'] });
  const { value } = await run(
    'propose',
    home.write('a.md', '\ufeff# A\r\n'),
    home.write('b.md', '# B\n\nDo it.'),
  );
  expect(value.proposal).toMatchObject({ version: 3, plans: [{ text: '# A\n' }, { title: 'B' }] });
  expect(await listed(value.id)).toBe('waiting');

  expect(await run('choose', '2')).toMatchObject({ status: 2, value: { error: { code: 'wrong_state' } } });
  expect((await run('choose', '2', '--proposal', '3')).status).toBe(0);
  expect((await plan.step('2')).notice).toContain('# B\n\nDo it.');
  expect((await plan.step('3')).notice).toBe(null);
});

test('of two choices at once, from the SDK and from any Temporal client, one is refused', async () => {
  const plan = oncely.plan('two');
  const { id } = await plan.propose({ plans: ['A', 'B'] });
  const results = await Promise.allSettled([
    plan.choose({ version: 1, plan: 1 }),
    client.workflow.getHandle(id).executeUpdate('choose', { args: [{ version: 1, plan: 2 }] }),
  ]);
  const winners = results.flatMap(({ value }) => value?.proposal.choice ?? []);
  expect(winners).toEqual([(await plan.step('1')).plan.number]);
});

test('an unanswered proposal reminds, and an answer ends its reminder', async () => {
  const plan = oncely.plan('remind');
  const { id } = await plan.propose({ plans: ['A'], remindIn: '1s', remindEvery: '1h' });
  await expect.poll(() => oncely.inbox({ session: 'remind' })).toMatchObject([{ reminder: `${id}-v1` }]);
  expect(await oncely.cancel(id)).toMatchObject({ state: 'cancelled', proposal: { state: 'withdrawn' } });
  expect((await oncely.wait(`${id}-v1`)).state).toBe('cancelled');
});

test("a proposal expires unapproved, and the idle session's workflow ends without losing its state", async () => {
  const plan = oncely.plan('idle');
  const { id } = await plan.status();
  const start = (workflowId) =>
    client.workflow.start('plan', {
      workflowId,
      taskQueue: 'oncely',
      args: [{ session: 'idle', idleMs: 1500 }],
    });
  await expect((await start('second-writer')).result()).rejects.toThrow();
  await plan.on();
  await plan.step('1');
  await plan.propose({ plans: ['A'], expireIn: '1s' });
  await client.workflow.getHandle(id).terminate();
  await (await start(id)).result();

  expect(await listed(id)).toBeUndefined();
  expect(await plan.step('2')).toMatchObject({
    active: true,
    plan: null,
    notice: expect.stringContaining('expired'),
  });
});

test('a workflow that proposes is signalled with the answer', async () => {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect(client.settings);
  const workflowsPath = join(import.meta.dirname, 'proposer-workflow.js');
  const worker = await Worker.create({ connection, taskQueue: 'proposer', workflowsPath });
  const plan = oncely.plan('work');
  const answer = await worker.runUntil(async () => {
    const options = { workflowId: 'proposer', taskQueue: 'proposer', args: ['work', ['A', 'B']] };
    const proposer = await client.workflow.start('proposer', options);
    await expect.poll(async () => (await plan.status()).proposal?.state).toBe('waiting');
    await plan.choose({ version: 1, plan: 2 });
    return proposer.result();
  });
  await connection.close();
  expect(answer).toMatchObject({ session: 'work', version: 1, state: 'chosen', plan: { text: 'B' } });
});

test('a malformed update is refused before it enters the history', async () => {
  const { id } = await oncely.plan('validated').propose({ plans: ['# One'] });
  const handle = client.workflow.getHandle(id);
  for (const [name, input, type = 'bad_input'] of [
    ['step', {}],
    ['propose', { plans: [] }],
    ['propose', { plans: ['x'.repeat(300_000)] }, 'too_large'],
    ['propose', { plans: ['# Two'], expireIn: 'soon' }],
    ['choose', { version: 1, plan: 'first' }],
    ['revise', { version: 1 }],
    ['reject', { version: 1, comment: 7 }],
    ['withdraw', null],
  ])
    await expect(handle.executeUpdate(name, { args: [input] })).rejects.toMatchObject({ cause: { type } });
  expect(await acceptedUpdates(handle)).toEqual(['propose']);
});
