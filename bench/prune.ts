import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testHome } from '../test/support/home.ts';
import { report } from './support/measure.ts';
import { inBulk, scaled } from './support/reminders.ts';

const home = testHome();
const oncely = await home.sdk();

/** With the engine stopped, so that the write-ahead log is not counted twice. */
async function databaseKB() {
  await oncely.down();
  const engine = join(home.root, 'engine');
  const files = readdirSync(engine).filter((name) => name.startsWith('temporal.db'));
  return files.reduce((sum, name) => sum + statSync(join(engine, name)).size, 0) / 1000;
}

test("Temporal's database, through recurring reminders and a prune", async () => {
  const [reminders, count] = [10, scaled(100)];
  await oncely.up();
  const fresh = await databaseKB();
  await inBulk(reminders, async () =>
    oncely.wait((await oncely.remind({ text: 'Look at the build', every: '1s', count })).id),
  );
  const occurrences = reminders * count;
  expect(await oncely.inbox()).toHaveLength(occurrences);
  const grown = await databaseKB();
  await oncely.prune({ olderThan: '0s' });
  const pruned = await databaseKB();
  report(`growth for each of ${occurrences} occurrences`, (grown - fresh) / occurrences, 'KB');
  report('what is left of it after a prune', (pruned - fresh) / occurrences, 'KB', {
    detail: `${fresh.toFixed(0)} KB at first, then ${grown.toFixed(0)}, then ${pruned.toFixed(0)}`,
  });
});
