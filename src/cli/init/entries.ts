/**
 * Adds oncely's MCP server and hooks to the settings of Claude Code or Codex. Each `add` function below changes the
 * parsed settings in place, and returns just oncely's part of them to show to the user.
 */
import { realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { shellWord } from '../../contracts/text.ts';
import { builtFile } from '../../home/installation.ts';
import { HOOK_EVENTS } from '../../hook/protocol.ts';

export type Table = Record<string, unknown>;

/** Thrown when a settings file does not have the structure that its program documents. */
export class WrongShape extends Error {}

const HOOK_SECONDS = 10;
const OWN_HOOK = /(?:^|[\s/])oncely(?:\.c?js)?['"]? hook$/;

const named = (prefix: string, names: string): string[] => names.split(' ').map((name) => prefix + name);

/**
 * The environment variables that Codex must pass to the MCP server. Codex passes on only the variables that its
 * settings list. Without these, the MCP server would restart oncely's background worker with settings that differ from
 * the user's.
 */
const PASSED_ON = [
  ...named('ONCELY_', 'HOME SESSION DATABASE_URL UI_URL TEMPORAL_BIN TEMPORAL_HTTP_URL WORKER'),
  ...named('TEMPORAL_', 'ADDRESS NAMESPACE API_KEY PROFILE CONFIG_FILE TLS'),
  ...named('TEMPORAL_TLS_', 'CLIENT_CERT_PATH CLIENT_KEY_PATH SERVER_CA_CERT_PATH SERVER_NAME'),
  ...named('XDG_', 'DATA_HOME CACHE_HOME CONFIG_HOME'),
  ...named('GH_', 'TOKEN ENTERPRISE_TOKEN HOST'),
  ...named('GITHUB_', 'TOKEN ENTERPRISE_TOKEN API_URL'),
  ...named('GITEA_', 'TOKEN URL SERVER_URL'),
];

export function addClaudeServer(settings: Table): Table {
  return { mcpServers: { oncely: addServer(tableAt(settings, 'mcpServers')) } };
}

export function addCodexServer(settings: Table): Table {
  const servers = tableAt(settings, 'mcp_servers');
  const server = addServer(servers);
  const entry = tableAt(servers, 'oncely');
  // Codex waits only one second for a server that is not `required`, and then continues without its tools.
  entry.required ??= true;
  const names = listAt(entry, 'env_vars');
  names.push(...PASSED_ON.filter((name) => !names.includes(name)));
  return { mcp_servers: { oncely: { ...server, required: entry.required, env_vars: PASSED_ON } } };
}

export function addHooks(settings: Table): Table {
  const command = [...launcher(), 'hook'].map(shellWord).join(' ');
  const hooks: Table = {};
  for (const [event, filter] of Object.entries(HOOK_EVENTS)) {
    const groups = listAt(tableAt(settings, 'hooks'), event) as ({ hooks?: Table[] } | null)[];
    const own = groups
      .flatMap((group) => group?.hooks ?? [])
      .find((hook) => OWN_HOOK.test(String(hook?.command)));
    const group = { ...filter, hooks: [{ type: 'command', command, timeout: HOOK_SECONDS }] };
    hooks[event] = [group];
    if (!own) groups.push(group);
    // An existing hook is updated. Any `NAME=value` that the user put before its command is kept.
    else own.command = (/^(?:\w+=(?:'[^']*'|"[^"]*"|\S)* +)*/.exec(String(own.command))?.[0] ?? '') + command;
  }
  return { hooks };
}

function addServer(servers: Table): Table {
  const server = tableAt(servers, 'oncely');
  const [command, ...args] = launcher();
  const old = listAt(server, 'args');
  const start = {
    command,
    args: [...args, ...(old.includes('mcp') ? old.slice(old.indexOf('mcp')) : ['mcp'])],
  };
  delete server.args;
  Object.assign(server, start);
  return start;
}

/**
 * Returns the command that starts oncely. That is plain `oncely` if PATH leads to this installation. Otherwise it is
 * the absolute paths of Node.js and oncely's script. Folders under `node_modules` do not count, because they are on
 * PATH only while npm or npx runs.
 */
function launcher(): string[] {
  const program = realpathSync(builtFile('bin/oncely.cjs'));
  const leadsHere = (folder: string): boolean => {
    try {
      return !folder.includes('node_modules') && realpathSync(join(folder, 'oncely')) === program;
    } catch {
      return false;
    }
  };
  return (process.env.PATH ?? '').split(delimiter).some(leadsHere) ? ['oncely'] : [process.execPath, program];
}

export function asTable(value: unknown, name: string): Table {
  if (value && typeof value === 'object' && !Array.isArray(value)) return value as Table;
  throw new WrongShape(`${name} is not a table of settings`);
}

function tableAt(parent: Table, key: string): Table {
  parent[key] ??= {};
  return asTable(parent[key], `"${key}"`);
}

function listAt(parent: Table, key: string): unknown[] {
  parent[key] ??= [];
  if (Array.isArray(parent[key])) return parent[key];
  throw new WrongShape(`"${key}" is not a list`);
}
