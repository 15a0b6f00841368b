/** All projects share the tracker `local`, and their sets and keys stay apart in it. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filerOn, outcomes } from '../support/filer.ts';
import { junitOf, sarifOf } from '../support/reports.ts';
import { freshStore } from '../support/store.ts';

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.org', ...args], {
    cwd,
    stdio: 'pipe',
  });

async function machine() {
  const filer = filerOn(await freshStore(), 'local');
  function folder(name, isRepository = true) {
    const path = join(filer.cwd, name);
    mkdirSync(path, { recursive: true });
    if (isRepository)
      for (const args of [['init'], ['commit', '--allow-empty', '-m', 'Begin']]) git(path, ...args);
    return path;
  }
  const lint = (cwd, ...rules) =>
    filer.file({ cwd, sync: 'lint', text: sarifOf(rules.map((rule) => [rule, 'index.js'])) });
  const states = async () => (await filer.issues()).map(({ number, state }) => `${number} ${state}`);
  return { ...filer, folder, lint, states };
}

test.for([
  ['repositories', true],
  ['plain folders', false],
])('two %s of one name keep their sets and keys apart, in one list of issues', async ([, isRepository]) => {
  const { file, folder, lint, states } = await machine();
  const [shop, docs] = ['shop/app', 'docs/app'].map((name) => folder(name, isRepository));
  await lint(shop, 'eqeqeq', 'curly');
  expect(outcomes(await lint(docs, 'eqeqeq'))).toEqual(['created']);
  await lint(docs);
  expect(await states()).toEqual(['1 open', '2 open', '3 closed']);

  const night = async (cwd, text) => (await file({ cwd, text, key: 'nightly', ifSure: true })).findings;
  expect(await night(shop, 'The build failed')).toMatchObject([{ outcome: 'created' }]);
  expect(await night(docs, 'The build failed')).toMatchObject([{ outcome: 'created' }]);
  expect(await night(docs, 'It failed again')).toMatchObject([
    { outcome: 'commented', issue: { number: 5 } },
  ]);
});

test('a subfolder, a worktree and a clone are the same project, and a package in it is its own', async () => {
  const { folder, lint, write, cwd } = await machine();
  const shop = folder('shop');
  await lint(shop, 'eqeqeq');
  git(shop, 'worktree', 'add', '../branch');
  git(cwd, 'clone', 'shop', 'copy');
  for (const same of [folder('shop/src', false), join(cwd, 'branch'), join(cwd, 'copy')])
    expect(outcomes(await lint(same, 'eqeqeq'))).toEqual(['exists']);
  write('shop/api/package.json', '{}');
  expect(outcomes(await lint(join(shop, 'api')))).toEqual([]);
});

test('two checkouts of one remote are the same project, however its address is written', async () => {
  const { folder, lint } = await machine();
  const [first, second] = [folder('first'), folder('second')];
  git(first, 'remote', 'add', 'origin', 'git@git.example.org:Acme/shop.git');
  git(second, 'remote', 'add', 'origin', 'https://kim@git.example.org/acme/shop');
  await lint(first, 'eqeqeq');
  expect(outcomes(await lint(second))).toEqual(['closed']);
});

test('a project that was moved takes its issues along, and asks before it closes one that it has not seen', async () => {
  const { folder, lint, approve, cwd } = await machine();
  await lint(folder('shop'), 'eqeqeq', 'curly');
  const moved = join(cwd, 'store');
  renameSync(join(cwd, 'shop'), moved);
  const run = await lint(moved, 'eqeqeq');
  expect(run.progress).toContain("may be another project's");
  expect(outcomes(await approve(run))).toEqual(['exists', 'closed']);
  expect(outcomes(await lint(moved))).toEqual(['closed']);
});

test('tests of one name in two projects are two problems, but the same notes are still one', async () => {
  const { file, folder } = await machine();
  const [shop, docs] = [folder('shop'), folder('docs')];
  const inBoth = async (text) => [
    ...outcomes(await file({ cwd: shop, text })),
    ...outcomes(await file({ cwd: docs, text })),
  ];
  expect(await inBoth(junitOf({ works: 'fail' }))).toEqual(['created', 'created']);
  expect(await inBoth('The office printer jams')).toEqual(['created', 'exists']);
});

test("sending a key's finding elsewhere holds only in that project", async () => {
  const { file, folder, approve } = await machine();
  const [shop, docs] = [folder('shop'), folder('docs')];
  const night = (cwd, more) => file({ cwd, text: 'The build failed', key: 'nightly', ...more });
  await approve(await night(shop, { yes: false }), [{ finding: 1, to: 'local:builds' }]);
  expect((await night(docs)).findings).toMatchObject([{ outcome: 'created', target: undefined }]);
  expect((await night(shop)).findings).toMatchObject([{ outcome: 'exists', target: 'local:builds' }]);
});
