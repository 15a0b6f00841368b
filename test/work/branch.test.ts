import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorktree } from '../../src/work/git/worktree.ts';
import { amendWork, readWork } from '../../src/work/record.ts';
import { cloned, storedWork } from '../support/cloned.ts';
import { gitAt } from '../support/project.ts';
import { freshStore } from '../support/store.ts';

/** Works of two homes, which were each told that `oncely/issue-1` is free. */
async function rivals() {
  const { repository, start, ...project } = cloned();
  const asked = { ...(await start()), repository, push: 'origin' };
  async function rival() {
    const store = await freshStore();
    const { worktree } = (await storedWork(store, 'w', asked)).request;
    /** Gives the branch that the work names, and the one that it is on. */
    async function setUp() {
      await amendWork(store, 'w', await createWorktree(store, await readWork(store, 'w')));
      return [(await readWork(store, 'w')).request.branch, gitAt(worktree)('branch', '--show-current')];
    }
    return { store, worktree, setUp };
  }
  return { ...project, one: await rival(), other: await rival() };
}

test('a work whose branch was taken since it was asked for gets the next that the remote lacks too', async () => {
  const { git, one, other } = await rivals();
  git('push', 'origin', 'main:oncely/issue-1-2');
  expect(await one.setUp()).toEqual(['oncely/issue-1', 'oncely/issue-1']);
  expect(await other.setUp()).toEqual(['oncely/issue-1-3', 'oncely/issue-1-3']);
});

test('a set-up that is repeated after a crash keeps its branch', async () => {
  const { git, one, other } = await rivals();
  for (const { store, worktree, setUp } of [one, other]) {
    const first = await setUp();
    await amendWork(store, 'w', { gitDir: undefined });
    rmSync(worktree, { recursive: true });
    expect(await setUp()).toEqual(first);
  }
  expect(git('branch', '--list', 'oncely/*').split('\n')).toHaveLength(2);
});
