import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ADD_TEST, CHECK, FILES, FIX } from '../test/proof/project.ts';
import { writeFiles } from '../test/sandbox/user.ts';
import { findGitea, startGitea } from '../test/support/gitea.ts';
import { testHome } from '../test/support/home.ts';
import { gitAt } from '../test/support/project.ts';
import { scratch } from '../test/support/scratch.ts';
import { race, report } from './support/measure.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS) || 7;
const SCRIPT = join(import.meta.dirname, 'support/issue-to-pull-request.sh');
const AGENT = `cat > /dev/null; if [ $ONCELY_PHASE = implement ]; then ${FIX}; ${ADD_TEST}; fi; echo 'It must halve.'`;

const program = await findGitea();
const home = testHome();

test.skipIf(!program)('an issue to a pull request', async () => {
  const gitea = await startGitea(program);
  onTestFinished(gitea.stop);
  const path = await gitea.newRepository();
  const env = { GITEA_TOKEN: gitea.tokens.owner };
  const git = gitAt(writeFiles(home.cwd, FILES));
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git('commit', '--message', 'Start');
  home.configure({ agents: { instant: { command: ['sh', '-c', AGENT] } } });
  git('config', 'user.name', 'bench');
  git('config', 'user.email', 'bench@example.org');
  git('remote', 'add', 'origin', `${gitea.url.replace('//', `//owner:${env.GITEA_TOKEN}@`)}/${path}.git`);
  git('push', 'origin', 'main');

  let issue = '';
  async function nextIssue() {
    issue = String((await gitea.as('owner', 'POST', `/repos/${path}/issues`, { title: 'Wrong sum' })).number);
    await gitea.finishQueues();
  }
  async function work(...more: string[]) {
    const flags = ['--agent', 'instant', '--auto', '--pull-request', ...more];
    const run = await home.run(['work', issue, ...flags, '--to', gitea.targetOf(gitea.url, path)], { env });
    expect(run.stdout, run.stderr).toContain('is ready for review');
  }
  const contestants = {
    // The check's text differs each time, so that each work asks all four questions.
    ours: () => work(`--verify=${CHECK} ${issue}`),
    unsandboxed: () => work(`--verify=${CHECK} ${issue}`, '--no-sandbox'),
    unchecked: () => work(),
    script: () =>
      promisify(execFile)(SCRIPT, [`${gitea.url}/api/v1/repos/${path}`, issue, scratch()], {
        cwd: home.cwd,
        env: { ...process.env, ...env, AGENT, VERIFY: CHECK },
      }),
  };
  // This starts the engine.
  await race(1, contestants, nextIssue);
  const { ours, unsandboxed, unchecked, script } = await race(ROUNDS, contestants, nextIssue);
  report('an issue to a pull request, on top of a shell script', (ours - script) / 1000, 's', {
    atMost: 5,
    detail: `${ours.toFixed(0)} ms, ${script.toFixed(0)} ms`,
  });
  report('what the proof adds to a work', (ours - unchecked) / 1000, 's', {
    atMost: 3,
    detail: `${ours.toFixed(0)} ms, ${unchecked.toFixed(0)} ms`,
  });
  report('what the sandbox adds to a work', (ours - unsandboxed) / 1000, 's', {
    atMost: 2,
    detail: `${ours.toFixed(0)} ms, ${unsandboxed.toFixed(0)} ms`,
  });
});
