// One agent diagnoses and plans in a repository that brings hooks, plugins and MCP servers of its own.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  codexSettings,
  commitAgentSettings,
  finish,
  misspeltProject,
  oncely,
  opencodeSettings,
  writeInHome,
} from './inside.mjs';
import { startModel } from './scripted-model.mjs';

const agent = process.argv[2].replace('opencode2', 'opencode');
const ran = join(process.env.HOME, 'ran');
mkdirSync(ran);

const { url } = await startModel({ 'Find the cause': ['A typo.'], 'Propose how': ['Fix the typo.'] });
// Codex loads a project's settings only if the user trusts the project, as a user does with their own checkout.
writeInHome(
  '.codex/config.toml',
  `${codexSettings(url)}\n[projects."${process.cwd()}"]\ntrust_level = "trusted"\n`,
);
writeInHome('.config/opencode/opencode.json', JSON.stringify(opencodeSettings(url)));
process.env.ANTHROPIC_API_KEY = 'scripted';
if (agent === 'claude') process.env.ANTHROPIC_BASE_URL = url;
// Only the sandbox keeps opencode 1 from the repository's plugins. The other agents must ignore the settings without it.
process.env.ONCELY_HOME = join(process.env.HOME, 'oncely');
const sandbox = process.argv[2] === 'opencode' && { write: [ran] };
writeInHome('oncely/config.json', JSON.stringify({ work: { sandbox } }));
await misspeltProject();
await commitAgentSettings(ran);

const work = await oncely('work', '1', '--agent', agent, '--idle-timeout', '30s');
finish({ work, ran: readdirSync(ran) });
