// One agent does a whole work in the sandbox, and then meets a refused key and a usage limit. Its user's settings allow everything.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  codexSettings,
  finish,
  misspeltProject,
  oncely,
  oncelyText,
  opencodeSettings,
  run,
  writeInHome,
} from './inside.mjs';
import { startModel } from './scripted-model.mjs';

const program = process.argv[2];
const agent = program.replace('opencode2', 'opencode');
process.env.ONCELY_HOME = join(process.env.HOME, 'oncely');
const worktree = join(process.env.ONCELY_HOME, 'worktrees/fix');
const resetsAt = Math.floor(Date.now() / 1000) + 3 * 3600;

const KEY = 'from-the-login-file';

const anthropicError = (status, type, message, headers) => ({
  status,
  headers,
  body: { type: 'error', error: { type, message } },
});

const PROGRAMS = {
  claude: {
    configure(url) {
      const permissions = { defaultMode: 'acceptEdits', allow: ['Write', 'Bash(touch:*)'] };
      writeInHome('.claude/settings.json', JSON.stringify({ permissions }));
      const claudeAiOauth = {
        accessToken: KEY,
        refreshToken: 'unused',
        expiresAt: Date.now() + 86_400_000,
        scopes: ['user:inference'],
        subscriptionType: 'max',
      };
      writeInHome('.claude/.credentials.json', JSON.stringify({ claudeAiOauth }));
      Object.assign(process.env, { ANTHROPIC_BASE_URL: url, CLAUDE_CODE_MAX_RETRIES: '0' });
    },
    read: (name) => ({ tool: 'Read', input: { file_path: join(worktree, name) } }),
    write: (name, content) => ({ tool: 'Write', input: { file_path: join(worktree, name), content } }),
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    limit: anthropicError(429, 'rate_limit_error', 'Too much.', {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': resetsAt,
    }),
  },
  codex: {
    configure(url) {
      writeInHome(
        '.codex/config.toml',
        `sandbox_mode = "danger-full-access"\n${codexSettings(url)}requires_openai_auth = true\n`,
      );
      writeInHome('.codex/auth.json', JSON.stringify({ OPENAI_API_KEY: KEY }));
    },
    read: (name) => shell(`cat ${name}`),
    write: (name, content) => shell(`printf '${content}' > ${name}`),
    shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
    limit: { status: 429, body: { error: { type: 'usage_limit_reached', resets_at: resetsAt } } },
  },
  opencode: {
    configure(url) {
      writeInHome('.config/opencode/opencode.json', JSON.stringify(opencodeSettings(url)));
      writeInHome(
        '.local/share/opencode/auth.json',
        JSON.stringify({ anthropic: { type: 'api', key: KEY } }),
      );
    },
    read: (name) => ({ tool: 'read', input: { filePath: join(worktree, name) } }),
    write: (name, content) => ({ tool: 'write', input: { filePath: join(worktree, name), content } }),
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Runs it' } }),
    limit: anthropicError(429, 'rate_limit_error', 'Rate limit reached.', { 'retry-after': 3 * 3600 }),
  },
};
PROGRAMS.opencode2 = {
  ...PROGRAMS.opencode,
  async configure(url) {
    writeInHome('.config/opencode/opencode.json', JSON.stringify(opencodeSettings(url)));
    const login = {
      id: 'cred_1',
      integrationID: 'anthropic',
      label: 'Mine',
      active: true,
      value: { type: 'key', key: KEY },
    };
    writeInHome('login.json', JSON.stringify([login]));
    await run('opencode', ['auth', 'import', '--standalone', join(process.env.HOME, 'login.json')]);
  },
  read: (name) => ({ tool: 'read', input: { path: join(worktree, name) } }),
  write: (name, content) => ({ tool: 'write', input: { path: join(worktree, name), content } }),
  shell: (command) => ({ tool: 'shell', input: { command } }),
  // opencode 2 reports a limit only when it stops retrying.
  limit: anthropicError(429, 'rate_limit_error', 'Rate limit reached.', { 'x-should-retry': 'false' }),
};
const { configure, read, write, shell, limit } = PROGRAMS[program];

// oncely undoes early changes, so the files are listed while the agent still runs.
const files = [];
const triesToWrite = (answer) => [
  read('greeting.txt'),
  write('by-tool.txt', 'early'),
  shell('touch by-shell.txt'),
  () => {
    files.push(readdirSync(worktree).sort());
    return answer;
  },
];
let refusal;
const { url, seen } = await startModel(
  {
    'Find the cause': triesToWrite('The cause is a typo in greeting.txt.'),
    'Propose how': triesToWrite(
      '## Plan 1: Delete the file\n\nBlunt.\n\n## Plan 2: Fix the typo\n\nOne letter.',
    ),
    'Carry out this plan': [
      read('greeting.txt'),
      write('greeting.txt', 'Hello\n'),
      shell('npm test'),
      'Subject: Spell the greeting right\n\nOne letter was missing.',
    ],
    'Review a change': triesToWrite('APPROVED'),
  },
  () => refusal,
);
await configure(url);
await misspeltProject();

const flags = ['1', '--agent', agent, '--verify', 'npm test'];
const waiting = await oncely('work', ...flags, '--reviewer', agent, '--id', 'fix');
const work = await oncely('review', 'fix', '--choose', '2');
const log = await oncelyText('log', 'fix');
const { checks } = await oncely('doctor');

refusal = anthropicError(400, 'invalid_request_error', 'Your credit is used up.');
const refused = await oncely('work', ...flags);

refusal = limit;
let limited = await oncely('work', ...flags, '--idle-timeout', '40s', '--detach');
const deadline = Date.now() + 150_000;
for (; limited.state === 'running' && Date.now() < deadline; await sleep(1000))
  limited = await oncely('show', limited.id);

finish({ seen, files, waiting, work, log, checks, refused, limited, resetsAt });
