/** Keeping a change in step with its remote, with real git and no workflow. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { updateBranch } from '../../src/work/git/merge.ts';
import { createWorktree } from '../../src/work/git/worktree.ts';
import { needOf } from '../../src/work/needs.ts';
import { beginFollowUp } from '../../src/work/pull-request/news.ts';
import { amendWork, readWork } from '../../src/work/record.ts';
import { cloned, storedWork } from '../support/cloned.ts';
import { gitAt } from '../support/project.ts';
import { freshStore } from '../support/store.ts';

/** A work whose change, the file `a`, is verified and pushed. */
async function pushedWork() {
  const { repository, start, ...project } = cloned();
  const store = await freshStore();
  const asked = { ...(await start()), repository, push: 'origin', verify: 'true', rounds: 3 };
  const { worktree } = (await storedWork(store, 'w', asked)).request;
  await createWorktree(store, await readWork(store, 'w'));
  const inside = gitAt(worktree);
  writeFileSync(join(worktree, 'a'), 'ours\n');
  inside('add', '.');
  inside('commit', '--message', 'Ours');
  inside('push', 'origin', 'HEAD');
  const commit = inside('rev-parse', 'HEAD');
  await amendWork(store, 'w', {
    commit,
    verified: commit,
    remoteCommit: commit,
    setup: { command: 'npm ci' },
  });
  async function update() {
    await amendWork(store, 'w', await updateBranch(store, await readWork(store, 'w')));
    const work = await readWork(store, 'w');
    return { ...work.details, need: needOf(work) };
  }
  return { ...project, inside, update };
}

test('work that is pushed starts from the remote, unless --base names what only this machine has', async () => {
  const { git, start, teammatePushes } = cloned();
  const newest = teammatePushes('main', { b: '' });
  git('checkout', '-b', 'mine');
  git('commit', '--allow-empty', '--message', 'WIP');
  for (const baseRef of [undefined, 'main', 'origin/main'])
    expect(await start({ baseRef })).toMatchObject({ base: newest, baseBranch: 'main' });
  expect((await start({ baseRef: 'mine' })).base).toBe(git('rev-parse', 'mine'));
  await expect(start({ baseRef: 'mian' })).rejects.toThrow('is no branch, tag or commit');
});

test('a base that has moved is merged, set up and verified again, and a conflict goes to the agent', async () => {
  const { update, teammatePushes } = await pushedWork();
  expect((await update()).need).toBe(undefined);
  teammatePushes('main', { b: '' });
  expect((await update()).need).toBe('verify');
  teammatePushes('main', { 'package-lock.json': '' });
  expect((await update()).need).toBe('setup');
  teammatePushes('main', { a: 'theirs\n' });
  expect(await update()).toMatchObject({ need: 'implement', conflict: { branch: 'main', files: ['a'] } });
});

test('what a person has dropped from the branch is not brought back', async () => {
  const { remote, inside, update } = await pushedWork();
  gitAt(remote)('branch', '--force', 'oncely/issue-1', 'main');
  await update();
  expect(inside('log', '--format=%s')).toBe('Start');
});

test('no follow-up begins while a step of the present commit is open', () => {
  const followUpsWith = (taken) => {
    const work = { request: {}, details: { story: [{ command: 'w-verify-2' }], taken } };
    return beginFollowUp(work, { feedback: [], behind: true }).followUps;
  };
  expect([followUpsWith([]), followUpsWith(['w-verify-2'])]).toEqual([undefined, 1]);
});
