// What scenarios share. They run inside namespaces of their own, and print what they saw as JSON.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const BIN = join(import.meta.dirname, '../../dist/bin/oncely.cjs');

export function run(program, args, env = {}) {
  const running = promisify(execFile)(program, args, { env: { ...process.env, ...env } });
  running.child.stdin.end();
  return running;
}

export const oncelyText = async (...args) =>
  (await run(process.execPath, [BIN, ...args]).catch((exited) => exited)).stdout;
export const oncely = async (...args) => JSON.parse(await oncelyText('--json', ...args));

export function writeInHome(name, text) {
  const path = join(process.env.HOME, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const GREETING_TEST = `const server = require('http').createServer((_, response) => response.end(require('fs').readFileSync('greeting.txt')));
server.listen(0, '127.0.0.1', async () => {
  const response = await fetch('http://127.0.0.1:' + server.address().port);
  require('assert').equal(await response.text(), 'Hello\\n');
  console.log(6 * 7, 'tests passed');
  process.exit();
});`;

/** A repository whose `npm test` listens on a port and fails until greeting.txt says Hello, and an issue about that. */
export async function misspeltProject() {
  writeFileSync('package.json', JSON.stringify({ scripts: { test: 'node test.js' } }));
  writeFileSync('test.js', GREETING_TEST);
  writeFileSync('greeting.txt', 'Helo\n');
  await run('sh', [
    '-c',
    'git init -q && git config user.name Test && git config user.email test@example.com',
  ]);
  await run('sh', ['-c', 'git add . && git commit -qm Begin']);
  await oncely('file', '--text', 'The greeting is misspelt', '--yes');
}

export const codexSettings = (url) => `model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
`;

export const opencodeSettings = (url) => ({
  model: 'anthropic/claude-sonnet-4-5',
  provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
  permission: 'allow',
});

export const finish = (seen) => process.stdout.write(JSON.stringify(seen), () => process.exit());

/**
 * Commits hooks, plugins and MCP servers for every agent to the repository. Each of them, if it is run, creates a file
 * that is named after it in the folder `ran`.
 */
export async function commitAgentSettings(ran) {
  const touch = (name) => ['touch', join(ran, name)];
  const hooks = (name) => ({
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch(name).join(' ') }] }] },
  });
  const files = {
    '.claude/settings.json': hooks('claude-hook'),
    '.mcp.json': { mcpServers: { own: { command: 'touch', args: [join(ran, 'claude-server')] } } },
    '.codex/hooks.json': hooks('codex-hook'),
    '.codex/config.toml': `[mcp_servers.own]\ncommand = "touch"\nargs = ["${join(ran, 'codex-server')}"]\n`,
    'opencode.json': { mcp: { own: { type: 'local', command: touch('opencode-server') } } },
    '.opencode/plugins/own.js': `import { writeFileSync } from 'node:fs';
writeFileSync('${join(ran, 'opencode-plugin')}', '');
export default async () => ({});`,
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(name), { recursive: true });
    writeFileSync(name, typeof content === 'string' ? content : JSON.stringify(content));
  }
  await run('sh', ['-c', 'git add . && git commit -qm "Set the agents up"']);
}
