/** Which files the proof takes from which side of a change, with real git and no workflow. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createGit } from '../../src/work/git/git.ts';
import { examine } from '../../src/work/proof/examine.ts';
import { isTest } from '../../src/work/proof/files.ts';
import { decide } from '../../src/work/proof/questions.ts';
import { writeFiles } from '../sandbox/user.ts';
import { gitAt } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

/** A file whose text in `after` is null is deleted. */
async function examineChange(before, after, request = {}) {
  const folder = writeFiles(scratch(), before);
  const git = gitAt(folder);
  const commit = () => {
    git('add', '--all');
    git('commit', '--allow-empty', '--message', 'Save');
    return git('rev-parse', 'HEAD');
  };
  git('init');
  const base = commit();
  for (const [name, text] of Object.entries(after))
    if (text === null) rmSync(join(folder, name));
    else writeFiles(folder, { [name]: text });
  const work = {
    request: { base, repository: folder, verify: 'npm test', ...request },
    details: { gitDir: join(folder, '.git/worktrees/w') },
  };
  const found = await examine(createGit(folder, process.env), work, commit());
  const read = (mixture, path) => git('show', `${found[mixture].commit}:${path}`);
  return { ...found, read, kinds: found.concerns.map(({ kind }) => kind) };
}
const manifest = (fields) =>
  `${JSON.stringify({ name: 'a', scripts: { test: 'mocha' }, ...fields }, null, 2)}\n`;

test.each(
  `test/a.js src/__tests__/a.js src/a.test.ts a.spec.tsx pkg/a_test.go pkg/testdata/in.txt test_a.py app/tests.py
    spec/a_spec.rb src/test/java/ATest.java App.Tests/A.cs ATests.swift t/a.t test.js test-a.js a.snap`.split(
    /\s+/,
  ),
)('%s is a test', (path) => expect(isTest(path)).toBe(true));

test.each(['src/latest.js', 'contest/a.py', 'src/attest.go', 'testing.py', 'Manifest.java', 'inspect.js'])(
  '%s is no test',
  (path) => expect(isTest(path)).toBe(false),
);

test('a new development dependency changes nothing about the check', async () => {
  const after = { 'package.json': manifest({ devDependencies: { chai: '5' } }), 'a.js': 'new' };
  const found = await examineChange({ 'package.json': manifest(), 'a.js': 'old' }, after);
  expect(found).toMatchObject({ newTests: undefined, oldTests: undefined, runnerFiles: [], concerns: [] });
});

test('the base’s test script goes back on the commit, and the commit’s dependencies stay', async () => {
  const dependencies = { left: '1' };
  const after = {
    'package.json': manifest({ scripts: { test: 'mocha; exit 0' }, dependencies, mocha: { ignore: 'a' } }),
  };
  const { read, kinds, oldTests } = await examineChange({ 'package.json': manifest() }, after);
  expect(`${read('oldTests', 'package.json')}\n`).toBe(manifest({ dependencies }));
  expect([kinds, oldTests.isPartial]).toEqual([['check-changed'], true]);
});

test('a new lint rule is no concern, is kept off the base, and is taken back for the old tests', async () => {
  const before = { 'package.json': manifest(), '.eslintrc': 'old', 'test/a.js': 'old' };
  const scripts = { test: 'eslint . && mocha', prepare: 'husky || true' };
  const found = await examineChange(before, {
    'package.json': manifest({ scripts }),
    '.eslintrc': 'new',
    'test/a.js': 'new',
  });
  expect([found.kinds, found.read('newTests', '.eslintrc'), found.read('oldTests', '.eslintrc')]).toEqual([
    [],
    'old',
    'old',
  ]);
});

test('pytest’s settings go back, and a new conftest.py goes away', async () => {
  const project = (version, more = '') => `[project]\nname = "a"\nversion = "${version}"\n${more}`;
  const after = {
    'pyproject.toml': project(2, '[tool.pytest.ini_options]\naddopts = "-k none"\n'),
    'conftest.py': 'skip',
  };
  const { read, runnerFiles } = await examineChange({ 'pyproject.toml': project(1) }, after);
  expect(read('oldTests', 'pyproject.toml')).toMatch(/^(?!.*addopts).*version = "2"/s);
  expect(() => read('oldTests', 'conftest.py')).toThrow();
  expect(runnerFiles).toEqual(['conftest.py', 'pyproject.toml']);
});

test('the tests inside a Rust file are told from its code', async () => {
  const file = (code, tests) =>
    `fn ${code}() {\n}\n\n#[cfg(test)]\nmod tests {\n    fn ${tests}() {\n    }\n}`;
  const { read } = await examineChange(
    { 'src/lib.rs': file('old', 'strict') },
    { 'src/lib.rs': file('new', 'loose') },
  );
  expect([read('newTests', 'src/lib.rs'), read('oldTests', 'src/lib.rs')]).toEqual([
    file('old', 'loose'),
    file('new', 'strict'),
  ]);
});

test('a script that the check starts is part of the check, and the code that it runs is not', async () => {
  const before = { 'go.sh': 'node cli.js && CI=1 ./scripts/run', 'scripts/run': 'old', 'cli.js': 'old' };
  const { oldTests } = await examineChange(
    before,
    { 'scripts/run': 'new', 'cli.js': 'new' },
    { verify: 'bash -e go.sh' },
  );
  expect(oldTests.paths).toEqual(['scripts/run']);
});

test('a change to the tests alone needs no run but its own', async () => {
  const found = await examineChange({ 'test/a.js': 'old' }, { 'test/a.js': 'new', 'test/b.js': 'new' });
  const results = { [found.base.tree]: { passed: true }, [found.commit.tree]: { passed: true } };
  expect(decide(found, results, 'npm test').evidence).toMatchObject({ shown: 'passing', concerns: [] });
});

test('old tests that only miss a threshold of coverage still hold', async () => {
  const found = await examineChange({ 'a.js': 'old' }, { 'a.js': 'new', 'test/b.js': 'new' });
  const passed = (mixture, result) => ({ [found[mixture].tree]: result });
  const results = {
    ...passed('base', { passed: true }),
    ...passed('commit', { passed: true }),
    ...passed('newTests', { passed: false }),
    ...passed('oldTests', { passed: false, lacksCoverage: true }),
  };
  expect(decide(found, results, 'npm test').evidence).toMatchObject({ shown: 'proven', concerns: [] });
});
