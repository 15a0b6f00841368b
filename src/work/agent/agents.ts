/**
 * An agent is a program that gets a prompt on stdin and answers on stdout. This file has the built-in agents, and
 * reads further ones from the user's config.json.
 */
import * as z from 'zod';
import { union } from '../../contracts/collections.ts';
import { badInput } from '../../contracts/errors.ts';
import type { Home } from '../../home/home.ts';
import { readSettings } from '../../home/settings.ts';
import { environmentFor } from '../../processes/environment.ts';
import { findProgram } from '../../processes/find-program.ts';
import { Allowed } from '../settings.ts';

export type AgentPhase = 'extract' | 'read' | 'diagnose' | 'plan' | 'implement' | 'review';

const Words = z.array(z.string()).min(1);
const Agent = z.strictObject({
  command: Words,
  /**
   * The command line that replaces `command` when the agent implements a plan. That is the only phase in which the
   * agent may change files.
   */
  implement: Words.optional(),
  /** The credential variables that are passed to the agent. Each entry is NAME, PREFIX_* or NAME=VALUE. */
  env: z.array(z.string()).default([]),
  /**
   * The format of the JSON events that the agent writes on stdout. Without it, stdout is the agent's answer as plain
   * text.
   */
  output: z.enum(['claude', 'codex', 'opencode']).optional(),
  /** What this agent alone is allowed in the sandbox, such as its model's host. */
  sandbox: Allowed.optional(),
  /** The JSON files that hold the agent's login. The sandbox lends it copies, and takes refreshed tokens back. */
  logins: z
    .array(
      z.string().regex(/^~\/[^/]+\/./, 'Give a file in a folder of your home, such as ~/.agent/auth.json.'),
    )
    .optional(),
});
export type Agent = z.infer<typeof Agent>;

const Settings = z.object({ agents: z.record(z.string(), Agent).default({}) });

const CLOUDS = ['AWS_*', 'AZURE_*', 'GOOGLE_APPLICATION_CREDENTIALS', 'CLOUDSDK_*'];

const CLAUDE = ['claude', '--print', '--output-format', 'stream-json', '--verbose'];
const CODEX = ['codex', 'exec', '--json'];
/** opencode reports a usage limit only in its log, so the log is printed. */
const OPENCODE = ['opencode', 'run', '--format', 'json', '--print-logs', '--log-level', 'ERROR', '--agent'];

/**
 * oncely defines its own opencode agents, since opencode's built-in `plan` agent may use the shell. These permissions
 * override the user's own, because they come later and opencode applies the last rule that matches.
 */
const OPENCODE_AGENTS = {
  'oncely-read': {
    mode: 'primary',
    permission: {
      '*': 'deny',
      read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny', '*.env.example': 'allow' },
      grep: 'allow',
      glob: 'allow',
      list: 'allow',
    },
  },
  // Access to other folders is denied outright. If opencode asked for permission, nobody would answer, and the run
  // would end.
  'oncely-implement': {
    mode: 'primary',
    permission: { edit: 'allow', bash: 'allow', external_directory: 'deny' },
  },
};

const PRESETS: Record<string, Agent> = {
  claude: {
    // The permission mode alone would still allow whatever the user's own settings allow, so Claude Code is given only
    // the tools that read.
    command: [...CLAUDE, '--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'],
    implement: [...CLAUDE, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
    env: ['ANTHROPIC_*', 'CLAUDE_CODE_*', 'MAX_THINKING_TOKENS', 'MAX_MCP_OUTPUT_TOKENS', ...CLOUDS],
    output: 'claude',
  },
  codex: {
    command: [...CODEX, '--skip-git-repo-check', '--sandbox', 'read-only', '-'],
    implement: [...CODEX, '--sandbox', 'workspace-write', '-'],
    env: ['OPENAI_*', 'CODEX_*', ...CLOUDS],
    output: 'codex',
  },
  opencode: {
    command: [...OPENCODE, 'oncely-read'],
    implement: [...OPENCODE, 'oncely-implement'],
    env: [
      ...[
        'ANTHROPIC_*',
        'OPENAI_*',
        'OPENROUTER_*',
        'OPENCODE_*',
        'GEMINI_API_KEY',
        'GOOGLE_GENERATIVE_AI_API_KEY',
      ],
      ...CLOUDS,
    ],
    output: 'opencode',
  },
};

export async function findAgent(home: Home, name: string): Promise<Agent> {
  const agents = new Map(
    Object.entries({ ...PRESETS, ...(await readSettings(home.config, Settings)).agents }),
  );
  const agent = agents.get(name);
  if (agent) return agent;
  throw badInput(
    `No agent is called "${name}". Use ${[...agents.keys()].join(', ')}, or add it to ${home.config}: {"agents": {"NAME": {"command": ["program", "arg"]}}}`,
  );
}

/**
 * Lists the variables that the agent gets, each as NAME or NAME=VALUE. Entries such as PREFIX_* are expanded to the
 * names that are set in `env`.
 */
export function listAgentVariables(agent: Agent, env: NodeJS.ProcessEnv): string[] {
  const set = Object.keys(env).filter((name) => env[name] !== undefined);
  const entries = agent.env.flatMap((entry) => {
    if (entry.includes('=')) return entry;
    return set.filter((name) => (entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : name === entry));
  });
  return agent.output === 'opencode' ? [...entries, opencodeSettings(env)] : entries;
}

function opencodeSettings({ OPENCODE_CONFIG_CONTENT: written }: NodeJS.ProcessEnv): string {
  try {
    const own = JSON.parse(written || '{}');
    return `OPENCODE_CONFIG_CONTENT=${JSON.stringify({ ...own, agent: { ...own.agent, ...OPENCODE_AGENTS } })}`;
  } catch {
    throw badInput(
      'OPENCODE_CONFIG_CONTENT is not plain JSON, so oncely cannot add its agents. Correct or unset it.',
    );
  }
}

export function agentEnvironment(
  agent: Agent,
  env: NodeJS.ProcessEnv,
  named: string[],
): Record<string, string> {
  return environmentFor(env, [...named, ...listAgentVariables(agent, env)]).env;
}

/** Lists the names of the user's own agents, and of the presets whose programs are on PATH. */
export async function listInstalledAgents(home: Home, env: NodeJS.ProcessEnv): Promise<string[]> {
  const { agents } = await readSettings(home.config, Settings);
  return union(
    Object.keys(PRESETS).filter((name) => findProgram(name, env)),
    Object.keys(agents),
  );
}
