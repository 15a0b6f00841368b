import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { condaProgram } from '../test/support/conda-program.ts';
import { startFaultProxy } from '../test/support/fault-proxy.ts';
import { findGitea, startGitea } from '../test/support/gitea.ts';
import { testHome } from '../test/support/home.ts';
import { scratch } from '../test/support/scratch.ts';
import { race, report, reportRatio, timed } from './support/measure.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS) || 7;
/** Added to every request, for both contestants. Nobody's tracker is on loopback. */
const ROUND_TRIP_MS = 50;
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

  // Requests are counted through a proxy, which also warms everything up.
  const counted = repositories.pop();
  await file(proxy.url, counted, 'created');
  report('requests to file 200 findings into Gitea', proxy.requests.splice(0).length, '');
  await file(proxy.url, counted, 'already there');
  report('requests to file them again', proxy.requests.length, '', { atMost: 10 });
  report('writes to file them again', proxy.writes().length, '', { atMost: 0 });

  const findings = home.write('findings.json', JSON.stringify(FINDINGS));
  const nextIssuesUrl = (url) => `${url}/api/v1/repos/${repositories.pop()}/issues`;
  const contestantsAt = (url) => ({
    ours: () => file(url, repositories.pop(), 'created'),
    script: () =>
      promisify(execFile)(process.execPath, [SCRIPT, nextIssuesUrl(url), findings], {
        env: { GITEA_TOKEN: token },
      }),
  });
  proxy.fault = () => sleep(ROUND_TRIP_MS);
  // Without a rest, each would pay for the indexing that the one before it left behind.
  const distant = await race(ROUNDS, contestantsAt(proxy.url), gitea.finishQueues);
  reportRatio(
    `200 findings, ${ROUND_TRIP_MS} ms away / a script with a serial fetch loop`,
    distant.ours,
    distant.script,
    1.15,
  );
  const { ours, script } = await race(ROUNDS, contestantsAt(gitea.url), gitea.finishQueues);
  reportRatio('the same on loopback', ours, script);

  if (!gh) return;
  const url = nextIssuesUrl(gitea.url);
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
