/** A watch with real works, on the GitHub stand-in and with a bare repository as the remote. */
import { existsSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { openStore } from '../../src/store/store.ts';
import { amendWatch } from '../../src/watch/record.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { testHome } from '../support/home.ts';
import { failingProject } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { useHost } from '../support/trackers.ts';
import { outcomesOf } from '../support/watcher.ts';

const newRepository = useHost(startGitHub);
const home = testHome();
const { git, agents, noted, isAgentRunning } = failingProject(home);

test('a hanging issue holds up no other, and the watch follows pauses, merges and labels until it is cancelled', {
  tags: 'crash',
}, async () => {
  const { host, path, target, settings, as } = await newRepository();
  const remote = scratch();
  git('clone', '--bare', '--single-branch', '.', remote);
  git('remote', 'add', 'origin', remote);
  host.repositories.get(path).git = remote;
  home.configure({ ...settings(), agents });
  vi.stubEnv('GH_TOKEN', host.tokens.owner);
  const oncely = await home.sdk();
  const ask = (title) => as('teammate', 'POST', '/issues', { title, labels: ['agent'] });
  await ask('Please hang');
  await ask('Please be right');

  const options = { to: target, agent: 'scripted', auto: true, pullRequest: true };
  const { id, limits } = await oncely.watch({ ...options, label: 'agent', every: '1s' });
  expect(limits).toEqual({ atOnce: 2, pullRequests: 10, worksPerDay: 20, costPerDay: 25, failures: 3 });
  const outcomes = async () => outcomesOf(await oncely.show(id));
  await expect.poll(outcomes, { interval: 500 }).toEqual(['1 running', '2 ready']);
  expect(noted('runs-2')).toBe('diagnose\nplan\nimplement\n');
  const { queue } = await oncely.watch({ to: target, label: 'agent', dryRun: true });
  expect(queue.map(({ reason }) => reason)).toEqual(['has work', 'has pull request']);

  expect(await oncely.pause(id)).toMatchObject({ paused: true });
  await ask('Please hang too');
  await as('owner', 'PUT', '/pulls/3/merge', {});
  await as('owner', 'DELETE', '/issues/1/labels/agent');
  await expect.poll(outcomes, { interval: 500 }).toEqual(['1 stopped', '2 merged']);
  const { works } = await oncely.show(id);
  expect([isAgentRunning(1), existsSync((await oncely.show(works[1].id)).worktree)]).toEqual([false, false]);
  expect((await home.run(['show', id], { env: { GH_TOKEN: '' } })).stdout).toMatch(
    /paused.*Merged \(1\)\n {2}#2 {2}Please be right {2}http.*Stopped \(1\).*label was removed.*Still queued \(1\)\n {2}#4 .*oncely resume/s,
  );

  await oncely.resume(id);
  await expect.poll(() => isAgentRunning(4)).toBe(true);
  const cancelled = await oncely.cancel(id);
  expect([cancelled.state, outcomesOf(cancelled).at(-1), isAgentRunning(4)]).toEqual([
    'cancelled',
    '4 stopped',
    false,
  ]);
});

/** A watch on the local tracker that polls once a day and runs one work at a time, so only a signal can move it on. */
async function slowWatch(name, titles) {
  home.configure({ agents });
  const oncely = await home.sdk();
  const to = `local:${name}`;
  for (const title of titles)
    await oncely.file({ text: `# ${title}`, one: true, yes: true, to, labels: ['agent'] });
  const { id } = await oncely.watch({
    to,
    agent: 'scripted',
    auto: true,
    label: 'agent',
    every: '1d',
    atOnce: 1,
  });
  return { oncely, id, outcomes: async () => outcomesOf(await oncely.show(id)) };
}

test('a work that ends or is terminated wakes its watch, which otherwise sleeps on a timer', async () => {
  const { oncely, id, outcomes } = await slowWatch('signals', [
    'Please be right',
    'Please hang',
    'Menus hang too',
  ]);
  await expect.poll(outcomes).toEqual(['1 ready', '2 running']);
  const temporal = await home.temporal();
  const handle = temporal.workflow.getHandle(id);
  await expect.poll(async () => (await handle.describe()).raw.pendingActivities).toEqual([]);

  const { id: work } = (await oncely.show(id)).works[1];
  const signals = async () =>
    (await handle.fetchHistory()).events.filter((event) => event.workflowExecutionSignaledEventAttributes)
      .length;
  const before = await signals();
  await temporal.workflow.getHandle(work).terminate();
  await expect.poll(async () => (await oncely.show(work)).state).toBe('failed');
  await expect.poll(signals).toBeGreaterThan(before);
  expect((await oncely.cancel(id)).state).toBe('cancelled');
});

test('a watch that is started again from the store repeats no work, and completes a cancel that had begun', async () => {
  const { oncely, id, outcomes } = await slowWatch('restarts', ['Please hang']);
  const temporal = await home.temporal();
  const restart = () =>
    temporal.workflow.start('watch', {
      workflowId: id,
      taskQueue: temporal.taskQueue,
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    });
  const second = await restart();
  await expect.poll(() => second.query('status').catch(() => {})).toMatchObject({ progress: '1 running' });
  expect(await outcomes()).toEqual(['1 running']);

  const store = await openStore(homeAt(home.root));
  onTestFinished(() => store.close());
  await amendWatch(store, id, () => ({ closing: true }));
  await (await restart()).result();
  expect([(await oncely.show(id)).state, await outcomes()]).toEqual(['cancelled', ['1 stopped']]);
});
