/** A watch with real works, on the GitHub stand-in and with a bare repository as the remote. */
import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { startGitHub } from '../support/github-stand-in.ts';
import { isAlive, testHome } from '../support/home.ts';
import { failingProject } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { useHost } from '../support/trackers.ts';
import { outcomesOf } from '../support/watcher.ts';

const newRepository = useHost(startGitHub);
const home = testHome();
const { git, agents, noted } = failingProject(home);

test('a hanging issue holds up no other, and the watch follows pauses, merges and labels until it is cancelled', async () => {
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
  expect([isAlive(Number(noted('pid-1'))), existsSync((await oncely.show(works[1].id)).worktree)]).toEqual([
    false,
    false,
  ]);
  expect((await home.run(['show', id], { env: { GH_TOKEN: '' } })).stdout).toMatch(
    /paused.*Merged \(1\)\n {2}#2 {2}Please be right {2}http.*Stopped \(1\).*label was removed.*Still queued \(1\)\n {2}#4 .*oncely resume/s,
  );

  await oncely.resume(id);
  await expect.poll(() => noted('pid-4')).not.toBe('');
  const cancelled = await oncely.cancel(id);
  expect([cancelled.state, outcomesOf(cancelled).at(-1), isAlive(Number(noted('pid-4')))]).toEqual([
    'cancelled',
    '4 stopped',
    false,
  ]);
});
