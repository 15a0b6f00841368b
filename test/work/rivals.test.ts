/** Works of two homes that have each pushed a branch for one issue, and are about to open a pull request. */
import { expect, test } from 'vitest';
import { createWorktree } from '../../src/work/git/worktree.ts';
import { publishing } from '../../src/work/phases/publishing.ts';
import { amendWork, readWork } from '../../src/work/record.ts';
import { cloned, storedWork } from '../support/cloned.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { gitAt } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { useHost } from '../support/trackers.ts';

const newRepository = useHost(startGitHub);

async function rivals({ sharesCheckout }) {
  const { host, path, proxy, target, as, home } = await newRepository();
  const { repository, remote, start } = cloned();
  host.repositories.get(path).git = remote;
  await as('owner', 'POST', '/issues', { title: 'Wrong' });
  const other = sharesCheckout ? repository : scratch();
  if (!sharesCheckout) gitAt(other)('clone', remote, '.');
  const asked = { ...(await start()), target, push: 'origin', pullRequest: true };

  async function pushFrom(repository, branch) {
    const { store, open } = await home();
    const stored = await storedWork(store, 'w', { ...asked, repository, branch });
    await amendWork(store, 'w', await createWorktree(store, stored));
    const inside = gitAt(stored.request.worktree);
    inside('commit', '--allow-empty', '--message', `Change ${branch}`);
    inside('push', 'origin', 'HEAD');
    await amendWork(store, 'w', { commit: inside('rev-parse', 'HEAD'), pushed: true });
    const work = await readWork(store, 'w');
    work.request.issue.title = 'Wrong';
    return async () =>
      (await publishing.conclude({ store, work, state: { change: {} }, openTracker: open })).event.type;
  }
  return {
    proxy,
    works: [await pushFrom(repository, 'oncely/issue-1'), await pushFrom(other, 'oncely/issue-1-2')],
    states: async () =>
      (await as('owner', 'GET', '/pulls?state=all')).map(({ number, state }) => `${number} ${state}`).sort(),
  };
}

test('two homes that share a checkout open one pull request, even if a step is repeated', async () => {
  const { works, states } = await rivals({ sharesCheckout: true });
  const ends = await Promise.all(works.map((publish) => publish()));
  expect([ends.toSorted(), await states()]).toEqual([['done', 'stopped'], ['2 open']]);
  expect(await Promise.all(works.map((publish) => publish()))).toEqual(ends);
});

test('if two machines open a pull request at the same moment, the later one is closed', async () => {
  const { proxy, works, states } = await rivals({ sharesCheckout: false });
  const held = [];
  proxy.fault = async ({ method }) => {
    if (method !== 'POST') return;
    await new Promise((release) => held.push(release) === 2 && held.map((one) => one()));
  };
  const ends = await Promise.all(works.map((publish) => publish()));
  expect([ends.toSorted(), await states()]).toEqual([
    ['done', 'stopped'],
    ['2 open', '3 closed'],
  ]);
});
