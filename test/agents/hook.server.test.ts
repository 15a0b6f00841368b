import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { HookNotes } from '../../src/hook/notes.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { testHome } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';
import { picture, put } from './picture.ts';

const claude = scratch();
const home = testHome({ CLAUDE_CONFIG_DIR: claude, CLAUDE_CODE_TMPDIR: claude });
let user;

async function hook(event, options = {}, at = home) {
  const input = typeof event === 'string' ? event : JSON.stringify(event);
  const { status, stdout } = await at.run(['hook'], { input, ...options });
  expect(status).toBe(0);
  return stdout ? JSON.parse(stdout).hookSpecificOutput : undefined;
}

const promptIn = (session_id, more) => ({
  hook_event_name: 'UserPromptSubmit',
  session_id,
  prompt: 'Go on',
  ...more,
});
const prompt = async (session, more, options) =>
  (await hook(promptIn(session, more), options))?.additionalContext ?? '';
const decision = async (session_id, tool_name) =>
  (await hook({ hook_event_name: 'PreToolUse', session_id, tool_name }))?.permissionDecision;

/** On a loaded machine the hook may give up, so this prompts until `words` came, and gives all that was said. */
async function promptsUntil(session, words, together = 1) {
  let said = '';
  await expect
    .poll(async () => {
      said += (await Promise.all(Array.from({ length: together }, () => prompt(session)))).join('');
      return said;
    })
    .toContain(words);
  return said + (await prompt(session));
}

beforeAll(async () => {
  user = await home.sdk();
  await user.up();
});

test('nothing makes it fail a prompt', async () => {
  const broken = testHome({ ONCELY_DATABASE_URL: '' });
  for (const event of ['', 'not JSON', 'null', { hook_event_name: 'Stop', session_id: 's' }, promptIn('s')])
    expect(await hook(event, {}, broken)).toBeUndefined();
  expect(existsSync(broken.root)).toBe(false);
  put(join(broken.root, 'store.db'), 'not a database');
  expect(await hook(promptIn('s'), {}, broken)).toBeUndefined();
});

test.skipIf(inject('postgres'))(
  'with nothing to say on SQLite it loads neither Temporal nor the query layer',
  async () => {
    const { stderr } = await home.run(['hook'], {
      input: JSON.stringify(promptIn('quiet')),
      env: { NODE_DEBUG: 'esm,module' },
    });
    expect(stderr).toContain('better-sqlite3');
    expect(stderr).not.toMatch(/grpc|chunks\/(temporal-client|program|store|session)-/);
  },
);

test('a session is told its name, which the user may set', async () => {
  const start = { hook_event_name: 'SessionStart', session_id: 'abc' };
  expect(await hook(start)).toEqual({
    hookEventName: 'SessionStart',
    additionalContext: expect.stringContaining('"abc"'),
  });
  expect((await hook(start, { env: { ONCELY_SESSION: 'build' } })).additionalContext).toContain('"build"');
});

test('the notice and a due reminder join one prompt of their session, even when hooks race', async () => {
  await user.plan('news').on();
  await user.wait((await user.remind({ text: 'Stand up', in: '1s', session: 'news' })).id);
  expect(await prompt('another')).toBe('');
  const said = await promptsUntil('news', 'Stand up', 2);
  expect(said.match(/Plan mode is on|Stand up/g)).toEqual(['Plan mode is on', 'Stand up']);
});

test('edits are denied from the moment plan mode is asked for until a plan is chosen', async () => {
  const plan = user.plan('edits');
  expect(await decision('edits', 'Edit')).toBeUndefined();
  await plan.on();
  expect(await decision('edits', 'Write')).toBe('deny');
  await plan.step('1');
  expect([await decision('edits', 'apply_patch'), await decision('edits', 'Read')]).toEqual([
    'deny',
    undefined,
  ]);
  await plan.propose({ plans: ['# Patch it'] });
  await plan.choose({ version: 1, plan: 1 });
  expect(await decision('edits', 'Edit')).toBeUndefined();
});

test('it gives up on a frozen engine, and a later prompt gets the notice that was applied meanwhile, engine or not', {
  tags: 'crash',
}, async () => {
  await user.plan('slow').on();
  const { worker } = home.processes();
  await sendSignal(worker, 'SIGSTOP');
  const steps = () => new HookNotes(homeAt(home.root), 'slow').unreportedSteps();
  try {
    await expect.poll(async () => [await prompt('slow'), steps().length]).toEqual(['', 1]);
  } finally {
    await sendSignal(worker, 'SIGCONT');
  }
  await user.plan('slow').step(steps()[0]);
  await sendSignal(worker, 'SIGSTOP');
  try {
    expect((await promptsUntil('slow', 'Plan mode is on')).match(/Plan mode is on/g)).toHaveLength(1);
  } finally {
    await sendSignal(worker, 'SIGCONT');
  }
});

describe('pasted images', () => {
  const sha = (shade) => createHash('sha256').update(picture(shade)).digest('hex');
  const attached = (path) =>
    user.file({ text: `Broken [Image: source: ${path}]`, dryRun: true }).then(
      ({ findings }) => findings[0].attachments[0]?.sha256,
      ({ code }) => code,
    );
  const said = (content, type = 'user') => `${JSON.stringify({ type, message: { content } })}\n`;
  const annotation = (path) => ({ type: 'text', text: `[Image: source: ${path}]` });

  test('from the prompt and both caches are found after their files are gone, and expire', async () => {
    const paths = [
      join(claude, 'My shots/Screenshot [1].png'),
      join(claude, 'image-cache/p1/1.png'),
      join(claude, `claude-${process.getuid()}/-project/p1/images/2.png`),
      join(claude, 'image-cache/other-session/1.png'),
    ].map((path, shade) => put(path, picture(shade)));
    const key = put(join(claude, 'key.png'), 'a private key');
    await prompt('p1', {
      prompt: `See [Image: source: ${paths[0]}] [Image: source: ${key}]`,
      transcript_path: join(claude, 'projects/-project/p1.jsonl'),
    });
    for (const path of [...paths, key]) rmSync(path);
    expect(await Promise.all([...paths, key].map(attached))).toEqual([
      sha(0),
      sha(1),
      sha(2),
      'missing_file',
      'missing_file',
    ]);

    const pasted = join(home.root, 'pasted');
    for (const name of readdirSync(pasted)) utimesSync(join(pasted, name), 1, 1);
    expect(await attached(paths[1])).toBe('missing_file');
    await hook({ hook_event_name: 'SessionStart', session_id: 'later' });
    expect(readdirSync(pasted)).toEqual([]);
  });

  test('come from the transcript’s own copy, but never from what an agent or an issue wrote', async () => {
    const [gone, named] = [join(claude, 'gone/1.png'), put(join(claude, 'private.png'), picture(8))];
    const transcript_path = put(join(claude, 'p2.jsonl'), said('Hello'));
    await prompt('p2', { transcript_path });
    appendFileSync(
      transcript_path,
      said([{ type: 'image', source: { data: picture(7).toString('base64') } }]) +
        said([annotation(gone)]) +
        said([annotation(named)], 'assistant') +
        said([{ type: 'tool_result', content: [annotation(named)] }]),
    );
    await prompt('p2', { transcript_path });
    await prompt('p2', { prompt: annotation(named).text }, { env: { ONCELY_PHASE: 'diagnose' } });
    rmSync(named);
    expect([await attached(gone), await attached(named)]).toEqual([sha(7), 'missing_file']);
  });
});

test('a reminder that came due while the engine was down starts it', { tags: 'crash' }, async () => {
  await user.remind({ text: 'After the reboot', in: '2s', session: 'down' });
  await user.down();
  expect((await promptsUntil('down', 'After the reboot')).match(/After the reboot/g)).toHaveLength(1);
});
