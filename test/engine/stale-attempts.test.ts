// A worker that was frozen wakes up with attempts that another worker has long since done. Here they are made late.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asyncLocalStorage } from '@temporalio/activity';
import { afterAll, expect, test } from 'vitest';
import { homeAt } from '../../src/store/home.ts';
import { openStore } from '../../src/store/store.ts';
import { createActivities } from '../../worker/activities.ts';
import { testHome } from '../support/home.ts';
import { failingProject } from '../support/project.ts';

const home = testHome();
const { git, agents } = failingProject(home);
home.configure({ agents });
const oncely = await home.sdk();
const store = await openStore(homeAt(home.root));
afterAll(() => store.close());
const { main, host } = createActivities({ store, indexed: false });

/** Makes an attempt at the first activity of this type in the execution's history. */
async function late(workflowId, type, ...args) {
  const handle = (await home.temporal()).workflow.getHandle(workflowId);
  const [{ runId }, { events }] = await Promise.all([handle.describe(), handle.fetchHistory()]);
  const { activityId } =
    events
      .map((event) => event.activityTaskScheduledEventAttributes)
      .find((scheduled) => scheduled?.activityType.name === type) ?? {};
  const context = { info: { activityId, workflowExecution: { workflowId, runId } } };
  await asyncLocalStorage.run(context, () => ({ ...main, ...host })[type](...args));
}

test('an old report does not replace the end', async () => {
  const { id } = await oncely.exec({ command: ['true'] });
  await late(id, 'recordStatus', { state: 'running', progress: 'running' }, 3);
  expect((await oncely.show(id)).state).toBe('done');
});

test("an old reset undoes neither the agent's change nor its commit", async () => {
  const { findings } = await oncely.file({ text: 'The sum is wrong', yes: true });
  const go = join(home.cwd, 'go');
  const verify = `until [ -e ${go} ]; do sleep 0.1; done`;
  const { id, session, worktree } = await oncely.work({
    issue: findings[0].issue.number,
    agent: 'scripted',
    verify,
  });
  await oncely.plan(session).choose({ version: 1, plan: 1 });
  await expect.poll(async () => (await oncely.show(id)).phase).toBe('verifying');

  await late(id, 'resetWorktree').finally(() => home.write('go', ''));
  const { branch, commit } = await oncely.wait(id);
  expect(readFileSync(join(worktree, 'add.sh'), 'utf8')).toContain('*');
  await late(id, 'resetWorktree');
  expect(git('rev-parse', branch)).toBe(commit);
});
