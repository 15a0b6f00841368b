// Takes an issue to a verified commit. The agent is a shell script, in a repository and a home made for this example.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'oncely';

const [home, cwd] = ['home', 'project'].map((name) => mkdtempSync(join(tmpdir(), `oncely-${name}-`)));
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=example', '-c', 'user.email=example@example.org', ...args], { cwd });
git('init', '--quiet');
git('commit', '--quiet', '--allow-empty', '--message', 'Start');
const script = `case $ONCELY_PHASE in
  diagnose) echo "There is no greeting." ;;
  plan) echo "Add greeting.txt." ;;
  implement) echo hello > greeting.txt ;;
esac`;
writeFileSync(
  join(home, 'config.json'),
  JSON.stringify({ agents: { script: { command: ['sh', '-c', script] } } }),
);

// This home keeps its issue to itself, also in a shell that is set up for a team's store.
delete process.env.ONCELY_DATABASE_URL;
const oncely = await connect({ home, cwd });
try {
  const { findings } = await oncely.file({ text: 'The greeting is missing', yes: true });
  const { id, proposal } = await oncely.work({
    issue: findings[0].issue.number,
    agent: 'script',
    verify: 'grep hello greeting.txt',
  });
  console.log('Proposed:', proposal.plans[0].title);

  // This is a person's part.
  const { state, branch, verification } = await oncely.answer(id, { version: proposal.version, plan: 1 });
  console.log(`${state} on ${branch}; verified: ${verification.passed}`);
} finally {
  await oncely.down();
  await oncely.close();
  for (const folder of [home, cwd]) rmSync(folder, { recursive: true });
}
