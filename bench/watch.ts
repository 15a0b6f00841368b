import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startFaultProxy } from '../test/support/fault-proxy.ts';
import { findGitea, startGitea } from '../test/support/gitea.ts';
import { startGitHub } from '../test/support/github-stand-in.ts';
import { testHome } from '../test/support/home.ts';
import { fill } from '../test/support/large-repository.ts';
import { failingProject } from '../test/support/project.ts';
import { scratch } from '../test/support/scratch.ts';
import { percentile, processorSeconds, report, timed } from './support/measure.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS) || 7;
const EVERY_MS = 2000;
/** Four looks at the default pace. */
const IDLE_MS = 120_000;

const program = await findGitea();

/** A home, and a repository behind a proxy that records the requests. Its agent notes that it has begun, and fails. */
async function setUp(host) {
  onTestFinished(host.stop);
  const path = await host.newRepository();
  const proxy = await startFaultProxy(host.url);
  onTestFinished(proxy.stop);
  const home = testHome();
  const { git } = failingProject(home);
  const [remote, begun] = [scratch(), scratch()];
  git('clone', '--bare', '.', remote);
  git('remote', 'add', 'origin', remote);
  const to = host.targetOf(proxy.url, path);
  home.configure({
    agents: {
      noting: {
        command: ['sh', '-c', `touch '${begun}'/$ONCELY_ISSUE; exit 1`],
        sandbox: { write: [begun] },
      },
    },
    trackers: { sites: { [proxy.url]: { service: to.split(':')[0] } } },
  });
  for (const name of ['GH_TOKEN', 'GITEA_TOKEN']) vi.stubEnv(name, host.tokens.owner);
  const oncely = await home.sdk();
  onTestFinished(() => oncely.down());
  const as = (login, method, below, body) => host.as(login, method, `/repos/${path}${below}`, body);
  const watch = (options) =>
    oncely.watch({ to, label: 'agent', agent: 'noting', auto: true, pullRequest: true, ...options });
  return { path, proxy, home, oncely, as, watch, hasBegun: (number) => existsSync(join(begun, `${number}`)) };
}

async function latency(name, host) {
  const { proxy, oncely, as, watch, hasBegun } = await setUp(host);
  const label = host.repositories
    ? 'agent'
    : (await as('owner', 'POST', '/labels', { name: 'agent', color: '#00aa00' })).id;
  const { id } = await watch({ every: `${EVERY_MS}ms`, maxFailures: 100, maxPerDay: 100 });
  const isLook = ({ path }) => /\/issues\?state=all&since=[^&]*&(?:per_page|limit|page)/.test(path);
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const { number } = await as('outsider', 'POST', '/issues', { title: 'Wrong sum', body: 'It subtracts.' });
    await sleep(6000);
    // The worst moment: a look has just had its answer.
    proxy.requests.length = 0;
    await expect.poll(() => proxy.requests.some(isLook)).toBe(true);
    await sleep(100);
    await as('teammate', 'POST', `/issues/${number}/labels`, { labels: [label] });
    const ms = await timed(() => expect.poll(() => hasBegun(number)).toBe(true));
    // The first round loads the worker's code.
    if (round > 0) times.push((ms - EVERY_MS) / 1000);
    await expect
      .poll(async () => (await oncely.show(id)).works[round]?.state, { interval: 200 })
      .toBe('failed');
  }
  report(`from a label to the agent on ${name}, beyond one look`, percentile(times, 0.5), 's', {
    atMost: 3,
    detail: `worst ${Math.max(...times).toFixed(2)} s`,
  });
}

test.skipIf(!program)('latency on Gitea', async () => latency('Gitea', await startGitea(program)));
test('latency on GitHub', async () => latency("GitHub's stand-in", await startGitHub()));

test('an idle watch', async () => {
  const host = await startGitHub();
  const { path, proxy, home, oncely, as, watch } = await setUp(host);
  fill(host.repositories.get(path), host.url, { issues: 10_000, comments: 0 });
  for (let count = 0; count < 20; count++)
    await as('owner', 'POST', '/issues', { title: 'Later', body: 'Blocked by #1', labels: ['agent'] });
  await oncely.up();
  async function shareOfCore() {
    await sleep(IDLE_MS / 3);
    const { server, worker, keeper } = home.processes();
    const used = () => [server, worker, keeper].reduce((sum, { pid }) => sum + processorSeconds(pid), 0);
    const before = used();
    proxy.requests.length = 0;
    await sleep(IDLE_MS);
    return (100 * (used() - before)) / (IDLE_MS / 1000);
  }
  const without = await shareOfCore();
  const { everyMs, queue } = await watch();
  expect(queue).toHaveLength(20);
  const withWatch = await shareOfCore();
  const conditional = proxy.requests.filter(({ headers }) => headers['if-none-match']);
  report('requests for an idle look, with 10,000 issues', proxy.requests.length / (IDLE_MS / everyMs), '', {
    atMost: 1,
    detail: `${conditional.length} of ${proxy.requests.length} conditional`,
  });
  report("an idle watch's share of a core, in server, worker and keeper", withWatch - without, '%', {
    atMost: 1,
    detail: `${withWatch.toFixed(2)}% with it, ${without.toFixed(2)}% without`,
  });
});
