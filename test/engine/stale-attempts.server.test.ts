// A worker that was frozen wakes up with attempts that another worker has long since done. Here they are made late.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asyncLocalStorage } from '@temporalio/activity';
import { afterAll, expect, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { readExecution, reopenExecution } from '../../src/store/executions.ts';
import { saveStatus } from '../../src/store/statuses.ts';
import { openStore } from '../../src/store/store.ts';
import { createActivities } from '../../worker/activities.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { auditLines, testHome } from '../support/home.ts';
import { failingProject } from '../support/project.ts';
import { useHost } from '../support/trackers.ts';

const home = testHome();
const { git, agents } = failingProject(home);
home.configure({ agents });
const oncely = await home.sdk();
const store = await openStore(homeAt(home.root));
afterAll(() => store.close());
const { main, host } = createActivities({ store, indexed: false });

const client = await home.temporal();
const newRepository = useHost(startGitHub);

/** Makes an attempt at the first activity of this type in the history of an execution, or of one of its runs. */
async function late(execution, type, ...args) {
  const { workflowId = execution, runId: earlier } = execution;
  const handle = client.workflow.getHandle(workflowId, earlier);
  const [{ runId }, { events }] = await Promise.all([handle.describe(), handle.fetchHistory()]);
  const { activityId } =
    events
      .map((event) => event.activityTaskScheduledEventAttributes)
      .find((scheduled) => scheduled?.activityType.name === type) ?? {};
  const context = { client, info: { activityId, workflowExecution: { workflowId, runId } } };
  await asyncLocalStorage.run(context, () => ({ ...main, ...host })[type](...args));
}

/** Starts a new run in the same round, as the reconciler does after a lost database. */
const replace = ({ workflowId, type, taskQueue }) =>
  client.workflow.start(type, { workflowId, taskQueue, workflowIdConflictPolicy: 'TERMINATE_EXISTING' });

const RUNNING = { state: 'running', progress: 'running' };

test('an old report does not replace the end', async () => {
  const { id } = await oncely.exec({ command: ['true'] });
  await late(id, 'recordStatus', RUNNING, 3);
  expect((await oncely.show(id)).state).toBe('done');
});

test("an earlier run's report replaces neither a retry's start nor its end", async () => {
  const { id } = await oncely.exec({ command: ['sh', '-c', '[ -e tried ] || ! touch tried'] });
  const first = await client.workflow.getHandle(id).describe();
  expect((await oncely.retry(id)).state).toBe('done');
  await late(first, 'recordStatus', RUNNING, 1000);
  expect((await readExecution(store, id)).execution.state).toBe('done');

  await reopenExecution(store, await readExecution(store, id));
  await late(id, 'recordStatus', { state: 'done', progress: 'done' }, 1000);
  expect(await readExecution(store, id)).toMatchObject({ started: false, execution: { state: 'running' } });
});

test('a run that is overtaken just after it was found to be the latest reports nothing', async () => {
  const { id } = await oncely.exec({ command: ['true'] });
  const report = (run, isLatest) =>
    saveStatus(store, id, { state: 'done', progress: run }, { run, event: 3, isLatest });
  let overtaken = false;
  await report('second', async () => {
    if (overtaken) return false;
    overtaken = true;
    await report('third', async () => true);
    return true;
  });
  expect((await readExecution(store, id)).execution.progress).toBe('third');
});

test('a run that was replaced ends nothing that its successor has begun', async () => {
  const { proxy, target, settings } = await newRepository();
  home.configure({ agents, ...settings() });
  const notes = home.write('notes.md', '- The sum is wrong');
  const { value: run } = await home.json(['file', notes, '--to', target], {
    env: { GH_TOKEN: 'token-of-owner' },
  });
  const first = await client.workflow.getHandle(run.id).describe();

  // The successor's first request to the tracker comes before its first report.
  const held = new Promise((arrived) => {
    proxy.fault = () => {
      proxy.fault = () => {};
      return new Promise(arrived);
    };
  });
  await replace(first);
  const goOn = await held;
  const error = { code: 'unreachable', message: 'The tracker is away.' };
  await expect(late(first, 'closeRun', { error })).rejects.toThrow('taken over');
  await late(first, 'recordStatus', { state: 'failed', progress: 'failed', error }, 1000);
  expect((await readExecution(store, run.id)).execution.state).toBe('waiting');
  goOn();

  await client.workflow.getHandle(run.id).executeUpdate('approve', { args: [] });
  expect(await oncely.wait(run.id)).toMatchObject({ state: 'done', totals: { created: 1 } });
  expect(auditLines(run.log).map(({ event, state }) => state ?? event)).toEqual(['start', 'finding', 'done']);
});

/** Repeats the activities of a work's first steps, several of which reset the worktree. */
async function repeatEarlySteps(execution) {
  for (let step = 1; step <= 6; step++) await late(execution, 'concludeStep', step);
}

test("a repeat of an earlier step undoes neither the agent's change nor its commit", async () => {
  const { findings } = await oncely.file({ text: 'The sum is wrong', yes: true });
  const go = join(home.cwd, 'go');
  const verify = `grep -q -- - add.sh || until [ -e ${go} ]; do sleep 0.1; done`;
  const { id, session, worktree } = await oncely.work({
    issue: findings[0].issue.number,
    agent: 'scripted',
    verify,
    sandbox: false,
  });
  await oncely.plan(session).choose({ version: 1, plan: 1 });
  await expect.poll(async () => (await oncely.show(id)).story.at(-1).text).toMatch(/^Verifying/);

  await repeatEarlySteps(id).finally(() => home.write('go', ''));
  const { branch, commit } = await oncely.wait(id);
  expect(readFileSync(join(worktree, 'add.sh'), 'utf8')).toContain('*');
  await expect(repeatEarlySteps(id)).rejects.toThrow('has ended');
  expect(git('rev-parse', branch)).toBe(commit);
});

test("a replaced run's step leaves its successor's worktree alone", { tags: 'crash' }, async () => {
  const { findings } = await oncely.file({ text: 'The sum is still wrong', yes: true });
  const { id, worktree } = await oncely.work({ issue: findings[0].issue.number, agent: 'scripted' });
  const first = await client.workflow.getHandle(id).describe();
  const successor = await replace(first);
  await expect.poll(() => successor.query('status')).toMatchObject({ state: 'waiting' });

  writeFileSync(join(worktree, 'uncommitted'), '');
  const { step } = (await readExecution(store, id)).details.current;
  await expect(late(first, 'concludeStep', step)).rejects.toThrow('taken over');
  expect(existsSync(join(worktree, 'uncommitted'))).toBe(true);
  await oncely.cancel(id);
});
