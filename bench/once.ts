import { expect, onTestFinished, test } from 'vitest';
import { testHome } from '../test/support/home.ts';
import { newDatabase, startPostgres } from '../test/support/postgres.ts';
import { startDbos } from './support/dbos.ts';
import { race, reportRatio } from './support/measure.ts';

const CALLS = 1000;

/** Gives a function that makes so many calls in a row, each with a new key. */
async function onceIn(home) {
  const oncely = await home.sdk();
  let keys = 0;
  async function calls(count) {
    for (let call = 0; call < count; call++)
      expect(await oncely.once(`key ${keys++}`, () => call)).toBe(call);
  }
  await calls(100);
  return calls;
}

test('oncely.once against a DBOS step', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const onSqlite = await onceIn(testHome());
  const onPostgres = await onceIn(testHome({ ONCELY_DATABASE_URL: await newDatabase(postgres.url) }));
  const steps = await startDbos();
  const times = await race(7, {
    sqlite: () => onSqlite(CALLS),
    postgres: () => onPostgres(CALLS),
    dbos: () => steps(CALLS),
  });
  reportRatio('1,000 calls of oncely.once on SQLite / 1,000 DBOS steps', times.sqlite, times.dbos, 1);
  reportRatio('1,000 calls of oncely.once on PostgreSQL / 1,000 DBOS steps', times.postgres, times.dbos, 1);
});
