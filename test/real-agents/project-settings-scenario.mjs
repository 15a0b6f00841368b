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
await misspeltProject();
await commitAgentSettings(ran);

// The sandbox would keep a program from leaving its file in `ran`, and so hide that it was started.
const work = await oncely('work', '1', '--agent', agent, '--no-sandbox', '--idle-timeout', '30s');
finish({ work, ran: readdirSync(ran) });
