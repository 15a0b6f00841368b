// Takes two issues through a watch's queue. The agent is a shell script, in a repository and a home made for this example.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'oncely';

const [home, cwd] = ['home', 'project'].map((name) => mkdtempSync(join(tmpdir(), `oncely-${name}-`)));
const author = ['-c', 'user.name=example', '-c', 'user.email=example@example.org'];
execFileSync('git', ['init', '--quiet'], { cwd });
execFileSync('git', [...author, 'commit', '--quiet', '--allow-empty', '--message', 'Start'], { cwd });
const script = 'grep -q greeting && echo hello > greeting.txt && echo "Add greeting.txt."';
const settings = { agents: { script: { command: ['sh', '-c', script] } } };
writeFileSync(join(home, 'config.json'), JSON.stringify(settings));

// This home keeps its issues to itself, also in a shell that is set up for a team's store.
delete process.env.ONCELY_DATABASE_URL;
const oncely = await connect({ home, cwd });
try {
  await oncely.file({ text: '- The build is slow\n- The greeting is missing', yes: true });
  // With `label: 'agent'` in place of `issues`, it returns after its first look and goes on in the background.
  const { works } = await oncely.watch({ issues: [1, 2], agent: 'script', auto: true });
  for (const { issue, outcome } of works) console.log(`#${issue.number} ${issue.title}: ${outcome}`);
} finally {
  await oncely.down();
  await oncely.close();
  for (const folder of [home, cwd]) rmSync(folder, { recursive: true });
}
