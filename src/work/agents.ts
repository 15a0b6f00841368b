/** An agent is a program that gets a prompt on stdin and answers on stdout. Only the user's own settings name one. */
import * as z from 'zod';
import { badInput } from '../contracts/errors.ts';
import type { Home } from '../home/home.ts';
import { readSettings } from '../home/settings.ts';
import { environmentFor } from '../processes/environment.ts';

export type AgentPhase = 'extract' | 'read' | 'diagnose' | 'plan' | 'implement';

const Words = z.array(z.string()).min(1);
const Agent = z.strictObject({
  command: Words,
  /** Takes the place of `command` in the one phase that may change files. */
  implement: Words.optional(),
  /** Credentials that it gets, where they are set. */
  env: z.array(z.string()).default([]),
});
export type Agent = z.infer<typeof Agent>;

const Settings = z.object({ agents: z.record(z.string(), Agent).default({}) });

const PRESETS: Record<string, Agent> = {
  claude: {
    // With nobody to ask, it is refused whatever needs permission.
    command: ['claude', '--print'],
    implement: ['claude', '--print', '--permission-mode', 'acceptEdits'],
    env: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
  },
  codex: {
    command: ['codex', 'exec', '--skip-git-repo-check', '--sandbox', 'read-only', '-'],
    implement: ['codex', 'exec', '--sandbox', 'workspace-write', '-'],
    env: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
  },
  opencode: {
    command: ['opencode', 'run', '--agent', 'plan'],
    implement: ['opencode', 'run', '--agent', 'build'],
    env: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'OPENROUTER_API_KEY', 'OPENCODE_API_KEY'],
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

/** The names among the agent's credentials that `env` has. */
export function credentialsOf(agent: Agent, env: NodeJS.ProcessEnv): string[] {
  return agent.env.filter((entry) => entry.includes('=') || env[entry] !== undefined);
}

export function agentEnvironment(
  agent: Agent,
  env: NodeJS.ProcessEnv,
  named: string[],
): Record<string, string> {
  return environmentFor(env, [...credentialsOf(agent, env), ...named]).env;
}
