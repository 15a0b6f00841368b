import { codexSettings, finish, misspeltProject, oncely, run, writeInHome } from './inside.mjs';
import { startModel } from './scripted-model.mjs';

const oncelyTool = (tool, input) => ({ namespace: 'mcp__oncely', tool, input });

const { url, seen } = await startModel({
  'Find the cause': [
    oncelyTool('search_issues', { search: 'greeting' }),
    oncelyTool('set_reminder', { text: 'Look for other typos', in: '1h' }),
    'The cause is a typo in greeting.txt.',
  ],
  'Propose how': ['Fix the typo.'],
  'Say hello': ['Hello.'],
});
writeInHome('.codex/config.toml', codexSettings(url));
await misspeltProject();
await oncely('init', '--user', '--agent', 'codex', '--yes');
// The sandbox would keep the agent from oncely's tools.
const work = await oncely('work', '1', '--agent', 'codex', '--no-sandbox');

// A person would accept the hooks once, in Codex's own interface.
await oncely('plan', 'on', '--session', 'chat');
for (let tries = 0; tries < 10 && !seen['Say hello']?.told.includes('Plan mode is on'); tries++)
  await run('codex', ['exec', '--dangerously-bypass-hook-trust', 'Say hello'], { ONCELY_SESSION: 'chat' });

finish({ seen, work, executions: await oncely('list') });
