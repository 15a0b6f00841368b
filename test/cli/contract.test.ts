import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testHome } from '../support/home.ts';

test('a dry run reads stdin and touches no home', async () => {
  const home = testHome();
  const { value, status } = await home.json(['file', '-', '--dry-run'], {
    input: '- First thing\n- Second thing\n',
  });
  expect([status, value.findings.map(({ title }) => title)]).toEqual([0, ['First thing', 'Second thing']]);
  expect(existsSync(home.root)).toBe(false);
});

test.each([
  [['frobnicate'], 'bad_input'],
  [['file', '--level', '9', '--text', 'x'], 'bad_input'],
  [['file', 'absent.md'], 'missing_file'],
  [['file', '--text', ' '], 'bad_source'],
  [['file', '--text', 'x', '--to', 'jira:x'], 'bad_input'],
  [['show', 'absent'], 'not_found'],
  [['issues', '7'], 'not_found'],
])('%j is one JSON error with status 2', async (args, code) => {
  const { value, status } = await testHome().json(args);
  expect([status, value]).toEqual([2, { error: { code, message: expect.any(String) } }]);
});

test('without --json an error goes to stderr alone', async () => {
  const { stdout, stderr } = await testHome().run(['file', 'absent.md']);
  expect([stdout, stderr]).toEqual([
    '',
    expect.stringMatching(/^oncely: Cannot read .*absent\.md: it does not exist/),
  ]);
});

test('exec says where the flags of a program go', async () => {
  const { stderr, status } = await testHome().run(['exec', 'ls', '-la']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('Put -- before')]);
});

test.each([
  [{ agent: {} }, '"agent"'],
  [{ agents: { mine: { command: 'my-agent --fast' } } }, 'agents.mine.command'],
  [{ channels: { team: {} } }, 'channels.team'],
  [{ work: { atOnce: 0 } }, 'work.atOnce'],
  [{ fetch: { allow: ['*.internal'] } }, '*.internal'],
])('doctor names the fault in the settings %j', async (settings, named) => {
  const home = testHome();
  home.configure(settings);
  const { value, status } = await home.json(['doctor']);
  expect([status, value.checks.find(({ name }) => name === 'settings')]).toEqual([
    1,
    { name: 'settings', ok: false, detail: expect.stringContaining(named) },
  ]);
});
