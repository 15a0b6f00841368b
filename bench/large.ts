/** A large repository on the GitHub stand-in. BENCH_BUILD names a built checkout of another release to compare with. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Dice } from '../chaos/dice.ts';
import { ACTIONS, startGitHub } from '../test/support/github-stand-in.ts';
import { BIN, startProcess, testHome } from '../test/support/home.ts';
import { fill } from '../test/support/large-repository.ts';
import { sarifOf } from '../test/support/reports.ts';
import { useHost } from '../test/support/trackers.ts';
import { peakMB, race, report, reportRatio } from './support/measure.ts';

const newRepository = useHost(startGitHub);

async function repositoryWith(counts) {
  const repository = await newRepository();
  const { host, path, target, settings } = repository;
  const stored = host.repositories.get(path);
  fill(stored, host.url, counts);
  function newHome(bin = BIN) {
    const home = testHome({ GH_TOKEN: host.tokens[ACTIONS] });
    home.configure(settings());
    const oncely = (...args) => startProcess([process.execPath, bin, ...args, '--to', target], home).ended;
    return { ...home, oncely };
  }
  return { ...repository, stored, newHome };
}

test('requests to 10,000 issues with 100,000 comments', async () => {
  const { proxy, newHome } = await repositoryWith({ issues: 10_000, comments: 100_000 });
  async function requestsOf({ oncely }, ...args) {
    proxy.requests.length = 0;
    expect(await oncely(...args)).toMatchObject({ status: 0 });
    return proxy.requests.length;
  }
  const scan = sarifOf(Array.from({ length: 20 }, (_, n) => ['no-undef', `src/${n}.js`]));
  const sync = await requestsOf(newHome(), 'file', '--text', scan, '--sync', 'lint', '--yes');
  report('a new home syncs 20 new findings', sync, 'requests', { atMost: 500 });
  const home = newHome();
  report("a new home's first search", await requestsOf(home, 'issues', '--search', 'case 77'), 'requests');
  report('its second', await requestsOf(home, 'issues', '--search', 'case 78'), 'requests', { atMost: 3 });
});

test('reviewing 200 findings against 20,000 issues', async () => {
  const { stored, newHome } = await repositoryWith({ issues: 20_000, comments: 0 });
  // As in a language, a word's frequency falls with its rank.
  const dice = new Dice(1, 'words');
  const word = () => Math.floor(50_000 ** (dice.between(0, 1e6) / 1e6) + 400).toString(36);
  const words = (count) => Array.from({ length: count }, word).join(' ');
  for (const issue of stored.issues) Object.assign(issue, { title: words(8), body: words(150) });
  const notes = JSON.stringify(Array.from({ length: 200 }, () => ({ title: words(8), text: words(150) })));

  const other = process.env.BENCH_BUILD;
  const homes = { ours: newHome(), ...(other && { theirs: newHome(join(other, 'dist/bin/oncely.cjs')) }) };
  const reviews = {};
  for (const [name, { oncely, write }] of Object.entries(homes)) {
    reviews[name] = async () =>
      expect(await oncely('file', write('notes.json', notes))).toMatchObject({ status: 3 });
    // This one fills the mirror.
    await reviews[name]();
  }
  let times;
  const peak = await peakMB(homes.ours.processes().worker.pid, async () => {
    times = await race(Number(process.env.BENCH_ROUNDS) || 5, reviews);
  });
  if (other) reportRatio('the review / that of the other build', times.ours, times.theirs, 2);
  else report('the review', times.ours / 1000, 's');
  report("the worker's memory meanwhile", peak, 'MB', { atMost: 500 });
});
