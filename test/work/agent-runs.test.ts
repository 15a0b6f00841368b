import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { agentEnvironment, buildAgentCall, findAgent } from '../../src/work/agent/agents.ts';
import { eventReader } from '../../src/work/agent/events.ts';
import { parseResetTime, requireAnswer } from '../../src/work/agent/run.ts';
import { scratch } from '../support/scratch.ts';

test('events are read across any cut, and a line that is none is only shown', () => {
  const result = { type: 'result', result: 'Größe', usage: { input_tokens: 1, cache_read_input_tokens: 2 } };
  const bytes = Buffer.from(`A wrapper's remark\r\n{"type":"new"}\n${JSON.stringify(result)}\r\n`);
  const read = eventReader('claude');
  expect([...bytes].flatMap((byte) => read(Uint8Array.of(byte)))).toMatchObject([
    { shown: expect.stringContaining('remark') },
    {},
    { answer: 'Größe', usage: { inputTokens: 3 } },
  ]);
});

test('a remark that is followed by a tool call is no answer', () => {
  const lines = [
    { type: 'text', part: { text: 'Let me look.' } },
    { type: 'tool_use', part: { tool: 'read' } },
  ].map((event) => `${JSON.stringify(event)}\n`);
  expect(eventReader('opencode')(Buffer.from(lines.join(''))).at(-1).answer).toBe('');
});

test('a preset gets the credentials of cloud providers, and no others', async () => {
  const wanted = { AWS_SECRET_ACCESS_KEY: 'a', CLAUDE_CODE_MAX_OUTPUT_TOKENS: '9', MAX_THINKING_TOKENS: '9' };
  const claude = await findAgent(homeAt(scratch()), 'claude');
  expect(agentEnvironment(claude, { ...wanted, GH_TOKEN: 'b' }, [])).toEqual(wanted);
});

test('an answer of which a full disk lost a part is not used', () => {
  expect(() => requireAnswer({ answer: 'Delete the', outputLost: true }, 'step')).toThrow(/disk was full/);
});

describe('a usage limit', () => {
  const now = Date.parse('2026-03-02T15:00:00Z');

  test.each([
    ["You've hit your session limit · resets 8pm (America/New_York)", '2026-03-03T01:01:00Z'],
    ['Rate limit reached. Try again in 20s.', '2026-03-02T15:00:20Z'],
    ['Usage limit reached', undefined],
  ])('ends as "%s" says', async (words, time) =>
    expect(await parseResetTime(words, now)).toBe(time && Date.parse(time)),
  );
});

test.each([
  ['1.19.5', false],
  ['opencode v2.2.5', true],
])('the opencode that prints "%s" gets the flags of its version', async (version, isStandalone) => {
  const PATH = scratch();
  writeFileSync(join(PATH, 'opencode'), `#!/bin/sh\necho ${version}\n`, { mode: 0o755 });
  const { command, implement } = await findAgent(homeAt(scratch()), 'opencode', { PATH });
  for (const words of [command, implement]) expect(words.includes('--standalone')).toBe(isStandalone);
});

test('Codex is told not to trust the worktree while it may only read, whatever the path', async () => {
  const codex = await findAgent(homeAt(scratch()), 'codex');
  expect(buildAgentCall(codex, 'review', '/a "b"/$&').words).toContain(
    'projects={"/a \\"b\\"/$&"={trust_level="untrusted"}}',
  );
  expect(buildAgentCall(codex, 'implement', '/a').words.join(' ')).not.toContain('untrusted');
});
