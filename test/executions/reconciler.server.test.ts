// Nothing here names an execution to the SDK after a fault, since `show` and `wait` would repair it themselves.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { applyRequest } from '../../src/plans/apply.ts';
import { readSession } from '../../src/plans/read.ts';
import { draftReminder } from '../../src/reminders/admit.ts';
import { addExecution, listExecutions, saveDetails } from '../../src/store/executions.ts';
import { readInbox } from '../../src/store/inbox.ts';
import { openStore } from '../../src/store/store.ts';
import { admitWork } from '../../src/work/admit.ts';
import { buildTemplate } from '../../src/work/options.ts';
import { reconcileAll } from '../../worker/reconciler.ts';
import { receiver } from '../reminders/receiver.ts';
import { auditLines, homeWithEngine, isAlive } from '../support/home.ts';
import { failingProject } from '../support/project.ts';

const home = homeWithEngine({}, { reconcileMs: 1000 });
const { agents, noted, isAgentRunning } = failingProject(home);
home.configure({ agents, work: { atOnce: 1 } });
const oncely = await home.sdk();
const client = await home.temporal();
const store = await openStore(homeAt(home.root));
afterAll(() => store.close());

const stateOf = (id) => expect.poll(async () => (await listExecutions(store, { id }))[0].state);
const inbox = (session) => expect.poll(async () => (await readInbox(store, { session })).length);
const terminate = (id) => client.workflow.getHandle(id).terminate();
const hasSecrets = (id) => existsSync(join(home.root, 'secrets', `${id}.json`));
function loseDatabase() {
  const engine = join(home.root, 'engine');
  for (const name of readdirSync(engine)) if (name.startsWith('temporal.db')) rmSync(join(engine, name));
}
const issueOf = async (text) => (await oncely.file({ text, yes: true })).findings[0].issue.number;

test('a reminder whose client died before it started the workflow fires', async () => {
  await addExecution(
    store,
    await draftReminder(store, 'interrupted', { text: 'Tea', in: '0s', session: 'tea' }),
  );
  await inbox('tea').toBe(1);
});

test('the retry of a terminated reminder does not send again what was in doubt', async () => {
  const { url, requests } = await receiver((response) => response.writeHead(500).end());
  const { id } = await oncely.remind({ text: 'Doubtful', webhook: url, in: '0s', every: '1h' });
  await expect.poll(async () => (await oncely.show(id)).deliveries[0]?.state).toBe('unconfirmed');
  await terminate(id);
  await stateOf(id).toBe('failed');
  await oncely.retry(id);
  await stateOf(id).toBe('scheduled');
  expect([(await oncely.cancel(id)).deliveries, requests.length]).toMatchObject([
    [{ state: 'unconfirmed' }],
    1,
  ]);
});

test("a terminated command is stopped, and a terminated run's log gets its last line", async () => {
  const command = await oncely.exec({ command: ['sh', '-c', 'echo $$ > pid; exec sleep 600'], detach: true });
  const run = await oncely.file({ text: 'Terminated in its review' });
  await expect.poll(() => Number(readFileSync(join(home.cwd, 'pid'), 'utf8'))).toBeGreaterThan(0);
  for (const { id } of [command, run]) await terminate(id);
  for (const { id } of [command, run]) await stateOf(id).toBe('failed');
  expect(isAlive(Number(readFileSync(join(home.cwd, 'pid'), 'utf8')))).toBe(false);
  expect(auditLines(run.log).at(-1)).toMatchObject({ event: 'end', state: 'failed' });
  const told = (await readInbox(store, {})).map(({ entry }) => entry.text);
  for (const { id } of [command, run])
    expect(told).toContainEqual(expect.stringContaining(`oncely retry ${id}`));
});

test('a terminated work frees its slot, its secrets and its proposal', { tags: 'crash' }, async () => {
  const [first, second] = [await issueOf('Please hang'), await issueOf('Next in line')];
  const hanging = await oncely.work({ issue: first, agent: 'scripted', detach: true });
  await expect.poll(() => isAgentRunning(first)).toBe(true);
  const queued = await oncely.work({ issue: second, agent: 'scripted', detach: true });
  await expect
    .poll(async () => (await listExecutions(store, { id: queued.id }))[0].progress)
    .toContain('queued');
  expect(hasSecrets(hanging.id)).toBe(true);

  await terminate(hanging.id);
  await stateOf(hanging.id).toBe('failed');
  await expect.poll(() => hasSecrets(hanging.id)).toBe(false);
  await stateOf(queued.id).toBe('waiting');
  expect(isAgentRunning(first)).toBe(false);

  await terminate(queued.id);
  await expect.poll(async () => (await readSession(store, queued.session)).proposal.state).toBe('withdrawn');
  await expect.poll(() => listExecutions(store, { live: true })).toEqual([]);
});

test("a work that was admitted without a client carries on, with all else, when Temporal's database is lost and a signal is missed", {
  tags: 'crash',
}, async () => {
  const issue = await issueOf('The sum is wrong');
  const caller = { home: store.home, cwd: home.cwd, env: process.env };
  // Through JSON, as a workflow's activity would get it from the store.
  await admitWork(
    store,
    'fix',
    issue,
    JSON.parse(JSON.stringify(await buildTemplate(caller, { agent: 'scripted' }))),
  );
  await stateOf('fix').toBe('waiting');
  const { session } = await oncely.answer('fix', { revise: 'Show me two ways' });
  const script = 'echo started >> starts; until [ -e go ]; do sleep 0.1; done';
  const command = await oncely.exec({ command: ['sh', '-c', script], detach: true });
  await expect.poll(() => existsSync(join(home.cwd, 'starts'))).toBe(true);
  await oncely.remind({ text: 'Tick', every: '2s', session: 'lost' });

  const stubborn = await oncely.exec({
    command: [
      'sh',
      '-c',
      'trap "touch termed" TERM; touch trapping; until [ -e go ]; do sleep 0.1; done; exit 3',
    ],
    grace: '1h',
    detach: true,
  });
  await expect.poll(() => existsSync(join(home.cwd, 'trapping'))).toBe(true);
  await client.workflow.getHandle(stubborn.id).cancel();
  await expect.poll(() => existsSync(join(home.cwd, 'termed'))).toBe(true);

  const run = await oncely.file({ text: 'Approved at the last moment' });
  const rejected = await oncely.file({ text: 'Rejected at the last moment' });

  await oncely.down();
  loseDatabase();
  // The approval had reached the store, and its workflow had not reported it.
  await saveDetails(store, run.id, { approved: true, reviewed: true, notes: [] });
  await saveDetails(store, rejected.id, { approved: false, rejected: true, notes: [] });
  const delivered = (await readInbox(store, { session: 'lost' })).length;
  home.write('go', '');
  await oncely.up();

  await inbox('lost').toBeGreaterThan(delivered);
  await stateOf(command.id).toBe('done');
  expect(readFileSync(join(home.cwd, 'starts'), 'utf8')).toBe('started\n');
  await stateOf(stubborn.id).toBe('cancelled');
  await stateOf(run.id).toBe('done');
  expect(auditLines(run.log).at(-1).totals).toMatchObject({ created: 1, pending: 0 });
  await stateOf(rejected.id).toBe('cancelled');
  // The choice reaches the store, and the session's workflow sends no signal for it.
  await expect
    .poll(() => client.workflow.getHandle('fix').query('status'))
    .toMatchObject({ state: 'waiting' });
  await applyRequest(store, session, 'choice', {
    type: 'answer',
    verdict: { state: 'chosen', version: 2, choice: 2 },
  });
  await stateOf('fix').toBe('done');
  expect(noted(`runs-${issue}`)).toBe('diagnose\nplan\nplan\nimplement\n');
});

test("a cancel that is lost with Temporal's database is asked for again", { tags: 'crash' }, async () => {
  const { id } = await oncely.remind({ text: 'Never', in: '1d' });
  const { worker } = home.processes();
  process.kill(worker.pid, 'SIGSTOP');
  const cancelled = oncely.cancel(id);
  await expect
    .poll(async () => JSON.stringify(await client.workflow.getHandle(id).fetchHistory()))
    .toMatch(/CancelRequested/);
  loseDatabase();
  await home.kill('server');
  process.kill(worker.pid, 'SIGCONT');
  expect((await cancelled).state).toBe('cancelled');
});

test("whoever's update is lost with Temporal's database is told so", async () => {
  const reminder = await oncely.remind({ text: 'Not paused', in: '1d' });
  const run = await oncely.file({ text: 'Not approved' });
  const hasTask = ({ id }) =>
    expect.poll(async () =>
      Boolean((await client.workflow.getHandle(id).describe()).raw.pendingWorkflowTask),
    );
  for (const execution of [reminder, run]) await hasTask(execution).toBe(false);
  const { worker } = home.processes();
  process.kill(worker.pid, 'SIGSTOP');
  const asked = Promise.allSettled([oncely.pause(reminder.id), oncely.review(run.id, { approve: true })]);
  for (const execution of [reminder, run]) await hasTask(execution).toBe(true);
  loseDatabase();
  await home.kill('server');
  const reasons = (await asked).map(({ reason }) => reason);
  process.kill(worker.pid, 'SIGCONT');
  for (const { code, message } of reasons)
    expect([code, message]).toEqual(['engine', expect.stringContaining('make it again')]);
  expect((await oncely.review(run.id, { approve: true })).state).toBe('done');
  expect((await oncely.pause(reminder.id)).paused).toBe(true);
});

test('the inbox hears of a workflow that fails at each try, and its advice gets the reminder delivered', {
  tags: 'crash',
}, async () => {
  const id = 'stuck';
  const reminder = await draftReminder(store, id, { text: 'Stuck', in: '0s', session: 'stuck' });
  const { taskQueue } = client;
  await client.workflow.start('unknown', { workflowId: id, taskQueue, workflowTaskTimeout: '1s' });
  await addExecution(store, reminder);

  await expect
    .poll(async () => (await readInbox(store, {})).map(({ entry }) => entry.text))
    .toContainEqual(expect.stringMatching(/^"Stuck" is stuck.*terminate stuck.*oncely retry stuck$/));
  await terminate(id);
  await stateOf(id).toBe('failed');
  await oncely.retry(id);
  await inbox('stuck').toBe(1);
});

test("a recurring reminder's earlier runs are deleted after a day, and no other history is", {
  tags: 'crash',
}, async () => {
  const { id } = await oncely.remind({ text: 'Long-lived', every: '1w' });
  const count = async (query) => (await client.workflow.count(query)).count;
  const earlier = () => count(`WorkflowId = "${id}" AND ExecutionStatus = "ContinuedAsNew"`);
  while ((await earlier()) === 0) await oncely.pause(id).then(() => oncely.resume(id));
  await oncely.exec({ command: ['true'] });
  await expect.poll(() => count('ExecutionStatus = "Completed"')).toBeGreaterThan(0);
  const deletions = vi.spyOn(client.workflowService, 'deleteWorkflowExecution');
  onTestFinished(() => vi.useRealTimers());
  async function deletedAfter(hours) {
    vi.setSystemTime(vi.getRealSystemTime() + hours * 3600_000);
    await reconcileAll({ store, client, taskQueue: client.taskQueue, embedded: true, log: console }, true);
    return deletions.mock.calls.map(([{ workflowExecution }]) => workflowExecution.workflowId);
  }

  expect(await deletedAfter(23)).toEqual([]);
  expect(await deletedAfter(25)).toEqual([id]);
  await expect.poll(earlier).toBe(0);
  expect((await client.workflow.getHandle(id).describe()).status.name).toBe('RUNNING');
});
