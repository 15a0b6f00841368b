import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { quickRead } from '../../src/hook/quick-read.ts';
import { ROOT } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';

test("the hook reads no other session's reminders, also in a store of 0.1.0", async () => {
  const home = homeAt(scratch());
  const database = new Database(home.store);
  database.exec(`begin; ${readFileSync(join(ROOT, 'test/fixtures/0.1.0/store.sql'), 'utf8')} commit;`);
  const setDetails = (details) =>
    database.prepare("update executions set details = ? where id = 'reminder-daily'").run(details);

  setDetails(JSON.stringify({ next: 0, paused: false }));
  expect((await quickRead(home, 'chosen')).overdue).toBe(true);
  setDetails('whoever reads this fails');
  expect((await quickRead(home, 'another')).overdue).toBe(false);
  database.close();
});
