import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { condaProgram } from '../test/support/conda-program.ts';
import { startFaultProxy } from '../test/support/fault-proxy.ts';
import { findGitea, startGitea } from '../test/support/gitea.ts';
import { testHome } from '../test/support/home.ts';
import { scratch } from '../test/support/scratch.ts';
import { race, report, reportRatio, timed } from './support/measure.ts';

const ROUNDS = 11;
const SCRIPT = join(import.meta.dirname, 'support/fetch-loop.js');
const FINDINGS = Array.from({ length: 200 }, (_, n) => ({
  title: `Fault ${n}`,
  body: `The export of table ${n} stops after its first page, and reports success.`,
}));

const [program, gh] = [await findGitea(), await condaProgram('gh')];
const home = testHome();

test.skipIf(!program)('filing into Gitea', async () => {
  const gitea = await startGitea(program);
  const proxy = await startFaultProxy(gitea.url);
  onTestFinished(() => Promise.all([gitea.stop(), proxy.stop()]));
  const token = gitea.tokens.owner;
  const notes = home.write(
    'notes.md',
    FINDINGS.map(({ title, body }) => `## ${title}\n\n${body}\n`).join('\n'),
  );
  const repositories = [];
  for (let left = 4 * ROUNDS + 2; left > 0; left--) repositories.push(await gitea.newRepository());

  /** The whole command, as a user runs it. */
  async function file(url, path, outcome) {
    const args = ['file', notes, '--yes', '--to', gitea.targetOf(url, path)];
    expect((await home.run(args, { env: { GITEA_TOKEN: token } })).stdout).toContain(`200 ${outcome}`);
  }

  // Requests are counted through a proxy, which also warms everything up. Times are taken without it.
  const counted = repositories.pop();
  await file(proxy.url, counted, 'created');
  report('requests to file 200 findings into Gitea', proxy.requests.splice(0).length, '');
  await file(proxy.url, counted, 'already there');
  report('requests to file them again', proxy.requests.length, '', { atMost: 10 });
  report('writes to file them again', proxy.writes().length, '', { atMost: 0 });

  // The command is compared with the loop as a script, and the SDK with the loop in this process.
  vi.stubEnv('GITEA_TOKEN', token);
  const oncely = await home.sdk();
  const findings = home.write('findings.json', JSON.stringify(FINDINGS));
  const nextIssuesUrl = () => `${gitea.url}/api/v1/repos/${repositories.pop()}/issues`;
  const contestants = {
    ours: () => file(gitea.url, repositories.pop(), 'created'),
    script: () => promisify(execFile)(process.execPath, [SCRIPT, nextIssuesUrl(), findings]),
    async sdk() {
      const run = await oncely.file({
        sources: [notes],
        yes: true,
        to: gitea.targetOf(gitea.url, repositories.pop()),
      });
      expect(run.totals.created).toBe(200);
    },
    async theirs() {
      const path = repositories.pop();
      for (const finding of FINDINGS) await gitea.as('owner', 'POST', `/repos/${path}/issues`, finding);
    },
  };
  // Otherwise each would pay for the indexing that the one before it left behind.
  const { ours, script, sdk, theirs } = await race(ROUNDS, contestants, gitea.finishQueues);
  reportRatio('200 findings into Gitea / a script with a serial fetch loop', ours, script, 1.15);
  reportRatio('the same by the SDK / that loop in the same process', sdk, theirs, 1.15);
  reportRatio('the whole command / the loop in this process', ours, theirs);

  if (!gh) return;
  const url = nextIssuesUrl();
  const folder = scratch();
  const env = {
    HOME: folder,
    GH_CONFIG_DIR: folder,
    GH_TOKEN: 'unused',
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
  };
  const loop = await timed(async () => {
    for (const { title, body } of FINDINGS) {
      const fields = ['-f', `title=${title}`, '-f', `body=${body}`];
      await promisify(execFile)(gh, ['api', url, '-H', `Authorization: token ${token}`, ...fields], { env });
    }
  });
  reportRatio('200 findings into Gitea / a loop of `gh api`', ours, loop);
});
