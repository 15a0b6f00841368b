/**
 * Gives an agent in the sandbox its maker's hosts, copies of its settings, its login, and folders for its conversation.
 * The agent's real folder stays hidden, since it holds other projects' conversations and hooks that run outside.
 */
import { mkdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { environmentFor } from '../environment.ts';
import {
  expandHome,
  findRealPath,
  type Grant,
  listHosts,
  locate,
  readIfPresent,
  type UserEnv,
} from './grant.ts';
import { fileLogin, type Json, keychainLogin, type Login } from './login.ts';
import { opencodeLogin } from './opencode-login.ts';
import { PROXY_VARIABLE } from './registries.ts';
import type { AgentAccess, KnownAgent } from './request.ts';

/** Every path here is relative to the home folder. */
interface Needs {
  hosts: string[];
  /** The folders that the agent writes. In the sandbox they start empty, and last as long as the work. */
  folders: string[];
  /** The user's instructions and skills for the agent, which it reads as they are. */
  instructions: string[];
  settings: string[];
  logins: string[];
  env?: Record<string, string>;
}

const CODEX_SETTINGS = '.codex/config.toml';
const OPENCODE_DATABASE = '.local/share/opencode-database';

const NEEDS: Record<KnownAgent, Needs> = {
  claude: {
    hosts: ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com', 'claude.ai'],
    folders: ['.claude'],
    instructions: ['CLAUDE.md', 'rules', 'skills', 'agents'].map((name) => `.claude/${name}`),
    settings: ['.claude/settings.json'],
    logins: ['.claude/.credentials.json'],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  },
  codex: {
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    folders: ['.codex'],
    instructions: ['.codex/AGENTS.md'],
    settings: [CODEX_SETTINGS],
    logins: ['.codex/auth.json'],
  },
  opencode: {
    hosts: `opencode.ai *.opencode.ai models.dev api.anthropic.com api.openai.com auth.openai.com chatgpt.com
      openrouter.ai generativelanguage.googleapis.com api.githubcopilot.com`.split(/\s+/),
    folders: [
      '.config/opencode',
      '.local/share/opencode',
      '.local/state/opencode',
      '.cache/opencode',
      OPENCODE_DATABASE,
    ],
    instructions: ['.config/opencode/AGENTS.md'],
    settings: [
      ...['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => `.config/opencode/${name}`),
      '.local/state/opencode/model.json',
    ],
    logins: ['.local/share/opencode/auth.json'],
    env: { OPENCODE_DISABLE_AUTOUPDATE: '1' },
  },
};

/**
 * These settings are left out of the copies. Hooks, plug-ins and MCP servers need programs and tokens that the sandbox
 * hides, and the agent's own sandbox would forbid what the project's tests need.
 */
const LEFT_OUT = new Set(
  `hooks notify statusLine enabledPlugins extraKnownMarketplaces plugins mcp mcpServers mcp_servers projects sandbox
    shell_environment_policy`.split(/\s+/),
);

/** Claude Code keeps the rest of its login in `.claude.json`, among its MCP servers and the user's history. */
const CLAUDE_ACCOUNT = ['oauthAccount', 'primaryApiKey', 'customApiKeyResponses'];

/** An agent keeps a cloud's credentials, and reaches its hosts, only if the agent is set up to use that cloud. */
const CLOUDS: { isNamed: RegExp; variables: RegExp; hosts(env: NodeJS.ProcessEnv): string[] }[] = [
  {
    isNamed: /bedrock/i,
    variables: /^AWS_(?!CA_BUNDLE)/,
    hosts: ({ AWS_REGION, AWS_DEFAULT_REGION = 'us-east-1' }) =>
      ['bedrock', 'bedrock-runtime', 'sts'].map(
        (name) => `${name}.${AWS_REGION ?? AWS_DEFAULT_REGION}.amazonaws.com`,
      ),
  },
  {
    isNamed: /vertex/i,
    variables: /^(?:GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_)/,
    hosts: ({ CLOUD_ML_REGION, VERTEX_LOCATION = 'us-east5' }) =>
      ['oauth2', 'aiplatform', `${CLOUD_ML_REGION ?? VERTEX_LOCATION}-aiplatform`].map(
        (name) => `${name}.googleapis.com`,
      ),
  },
  {
    isNamed: /foundry|azure(?:[/"]|_openai|_resource_name)/i,
    variables: /^AZURE_/,
    hosts: ({ ANTHROPIC_FOUNDRY_RESOURCE: foundry, AZURE_RESOURCE_NAME: openai }) =>
      [
        'login.microsoftonline.com',
        foundry && `${foundry}.services.ai.azure.com`,
        openai && `${openai}.openai.azure.com`,
      ].flatMap((host) => host || []),
  },
];

/** Matches a setting or a variable that gives the address of a model's API, such as `ANTHROPIC_BASE_URL`. */
const MODEL_ADDRESS = /(?:base_?url|api_base|openai_endpoint|ollama_host)\W+https?:[^\s"'\\]+/gi;

/** `state` is the folder for the sandbox's own files. The caller must copy the returned logins in. */
export async function grantAgent(
  { known, logins: ownLogins }: AgentAccess,
  state: string,
  workspace: string,
  env: UserEnv,
): Promise<{ grant: Grant; logins: Login[] }> {
  const needs = known && NEEDS[known];
  const own = ownLogins.map((path) => relative(env.HOME, expandHome(path, env)));
  const folders = [...new Set([...(needs?.folders ?? []), ...own.map(dirname)])];
  // Each folder is made directly under one that the agent cannot write, so that it cannot be replaced by a link.
  const keep = (folder: string): string => join(state, 'agent', folder.replaceAll('/', '_'));
  for (const folder of folders) mkdirSync(keep(folder), { recursive: true });

  const files: Record<string, string> = {};
  const configured = { ...env };
  for (const name of needs?.settings ?? []) {
    const text = readIfPresent(locate(name, env)) ?? '';
    if (text || name === CODEX_SETTINGS) files[name] = await copySettings(name, text, configured);
  }
  const described = [...Object.values(files), ...Object.entries(env).map((pair) => pair.join('='))].join(
    '\n',
  );
  const clouds = CLOUDS.filter(({ isNamed }) => !known || isNamed.test(described));
  const isWithheld = (name: string): boolean =>
    CLOUDS.some((cloud) => cloud.variables.test(name) && !clouds.includes(cloud));
  const instructions = (needs?.instructions ?? []).flatMap((name) => {
    const path = findRealPath(locate(name, env));
    return path ? [[name, path] as const] : [];
  });
  const logins = [...(needs?.logins ?? []), ...own].map((name) =>
    fileLogin(locate(name, env), keep(dirname(name))),
  );
  if (known === 'claude') {
    files['.claude/.claude.json'] = copyClaudeAccount(env);
    if (process.platform === 'darwin') logins.unshift(keychainLogin(env, keep('.claude')));
  }
  const database = join(keep(OPENCODE_DATABASE), 'opencode.db');
  if (known === 'opencode')
    logins.push(
      opencodeLogin(
        resolve(locate('.local/share/opencode', env), env.OPENCODE_DB || 'opencode.db'),
        database,
      ),
    );
  const grant = {
    hosts: [
      ...(needs?.hosts ?? []),
      ...listHosts(described.match(MODEL_ADDRESS)?.join(' ') ?? ''),
      ...(known ? clouds.flatMap(({ hosts }) => hosts(configured)) : []),
    ],
    read: [
      ...instructions.map(([, path]) => path),
      ...(isWithheld('GOOGLE_APPLICATION_CREDENTIALS') ? [] : [env.GOOGLE_APPLICATION_CREDENTIALS ?? '']),
    ].filter(Boolean),
    write: folders.map(keep),
    // opencode 1 runs the repository's plugins even when this variable tells it to ignore the repository's settings.
    hide: env.OPENCODE_DISABLE_PROJECT_CONFIG
      ? [findRealPath(join(workspace, '.opencode')) ?? []].flat()
      : [],
    links: Object.fromEntries([...folders.map((folder) => [folder, keep(folder)]), ...instructions]),
    files,
    env: {
      ...Object.fromEntries(
        Object.keys(env)
          .filter(isWithheld)
          .map((name) => [name, undefined]),
      ),
      ...needs?.env,
      ...(known === 'claude' && { CLAUDE_CONFIG_DIR: keep('.claude') }),
      ...(known === 'opencode' && { OPENCODE_DB: database }),
    },
  };
  return { grant, logins };
}

/** Returns a settings file's text without what is left out. Variables that the file sets are added to `configured`. */
async function copySettings(name: string, text: string, configured: NodeJS.ProcessEnv): Promise<string> {
  const format = name.endsWith('.toml')
    ? await import('@decimalturn/toml-patch')
    : { parse: (await import('jsonc-parser')).parse, stringify: JSON.stringify };
  const entries = Object.entries<Json>(format.parse(text) ?? {});
  const settings = Object.fromEntries(entries.filter(([key]) => !LEFT_OUT.has(key)));
  if (settings.env) {
    const names = Object.keys(settings.env);
    const ownKeys = names.filter((name) => /^(?:ANTHROPIC|CLAUDE_CODE|MAX|AWS)_/.test(name));
    const variables = Object.entries(settings.env).map(([name, value]) => [name, String(value)]);
    const wanted = Object.fromEntries(variables.filter(([name = '']) => !PROXY_VARIABLE.test(name)));
    settings.env = environmentFor(wanted, ownKeys).env;
    Object.assign(configured, settings.env);
  }
  // Codex would send metrics, and fetch its list of plug-ins from GitHub. The sandbox would refuse and report both.
  if (name === CODEX_SETTINGS)
    Object.assign(settings, {
      analytics: { enabled: false },
      features: { ...settings.features, plugins: false },
    });
  return format.stringify(settings);
}

function copyClaudeAccount({ CLAUDE_CONFIG_DIR, HOME }: UserEnv): string {
  const all = JSON.parse(readIfPresent(join(CLAUDE_CONFIG_DIR || HOME, '.claude.json')) || '{}');
  return JSON.stringify(Object.fromEntries(CLAUDE_ACCOUNT.map((key) => [key, all[key]])));
}
