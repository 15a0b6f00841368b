import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { guessSetup } from '../../src/work/git/setup.ts';
import { trustProject, withProjectDefaults } from '../../src/work/project.ts';
import { scratch } from '../support/scratch.ts';

function folderWith(files, folder = scratch()) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test('the commands of oncely.json count only as they were trusted, and only in that folder', async () => {
  const project = { agent: 'codex', verify: 'npm test', base: 'develop' };
  const files = { 'oncely.json': JSON.stringify(project) };
  const caller = { home: homeAt(scratch()), cwd: folderWith(files) };
  await expect(withProjectDefaults(caller, {})).rejects.toThrow(/"npm test".*oncely trust/s);
  const own = { agent: 'claude', verify: 'true' };
  expect(await withProjectDefaults(caller, own)).toEqual({ ...own, base: 'develop' });

  await trustProject(caller);
  folderWith(
    { 'oncely.json': `\ufeff${JSON.stringify(project, null, 2).replaceAll('\n', '\r\n')}` },
    caller.cwd,
  );
  expect(await withProjectDefaults(caller, { agent: undefined })).toEqual(project);
  await expect(withProjectDefaults({ ...caller, cwd: folderWith(files) }, {})).rejects.toThrow(
    'oncely trust',
  );
  for (const change of [{ verify: 'npm test; true' }, { setup: 'make' }]) {
    folderWith({ 'oncely.json': JSON.stringify({ ...project, ...change }) }, caller.cwd);
    await expect(withProjectDefaults(caller, {})).rejects.toThrow('has changed');
  }
});

test('in a monorepo, the set-up runs where the nearest lockfile is', async () => {
  const root = folderWith({ 'package-lock.json': '', 'uv.lock': '' });
  mkdirSync(join(root, 'packages/api'), { recursive: true });
  folderWith({ 'package.json': '{"dependencies": {"a": "1"}}', 'uv.lock': '' }, join(root, 'packages/api'));
  expect(await guessSetup(root, 'packages/api/')).toBe('(cd ../.. && npm ci) && uv sync --frozen');
});

test.each([
  [{ 'package-lock.json': '', 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile'],
  [{ 'package-lock.json': '', 'uv.lock': '' }, 'npm ci && uv sync --frozen'],
  [{ 'package.json': '{"devDependencies": {"a": "1"}}' }, 'npm install --no-package-lock'],
  [{ 'package.json': '{"dependencies": {}}' }, undefined],
])('the set-up for %j is %s', async (files, command) =>
  expect(await guessSetup(folderWith(files))).toBe(command),
);
