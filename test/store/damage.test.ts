import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { beforeEach, expect, test, vi } from 'vitest';
import { runChecks } from '../../src/engine/doctor.ts';
import { createHome, homeAt } from '../../src/home/home.ts';
import { quickRead } from '../../src/hook/quick-read.ts';
import { openStore } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.ts';

beforeEach(() => void vi.stubEnv('ONCELY_DATABASE_URL', '').stubEnv('TEMPORAL_ADDRESS', ''));

const open = async (home) => (await openStore(home)).close();
const check = async (home, name) => (await runChecks(home, async () => '')).find((one) => one.name === name);
const ADVICE = /To restore it: .* To start afresh: /;

function spoilLastPage(path) {
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.fill(0xff, bytes.length - 4096));
}

test.each([
  ['deleted', (path) => rmSync(path)],
  ['emptied', (path) => writeFileSync(path, '')],
  ['overwritten', (path) => writeFileSync(path, 'not a database')],
  ['replaced by a blank database', (path) => rmSync(path) ?? new Database(path).exec('vacuum').close()],
])('a store that was %s is refused until it is restored or the home is moved', async (_, damage) => {
  const home = homeAt(join(scratch(), 'home'));
  await open(home);
  copyFileSync(home.store, `${home.root}.backup`);
  damage(home.store);
  await expect(open(home)).rejects.toMatchObject({ code: 'storage', message: expect.stringMatching(ADVICE) });
  await expect(quickRead(home, 'session')).rejects.toThrow();
  expect(await check(home, 'store')).toMatchObject({ ok: false, detail: expect.stringMatching(ADVICE) });

  copyFileSync(`${home.root}.backup`, home.store);
  await open(home);
  damage(home.store);
  renameSync(home.root, `${home.root}.old`);
  await open(home);
  expect(existsSync(home.store)).toBe(true);
});

test('doctor finds a bad page in a store that still opens', async () => {
  const home = homeAt(scratch());
  await open(home);
  spoilLastPage(home.store);
  expect(await check(home, 'store')).toMatchObject({ ok: false, detail: expect.stringMatching(ADVICE) });
});

test.each([
  ['has a bad page', spoilLastPage],
  ['is empty', (path) => writeFileSync(path, '')],
  ['is no database', (path) => writeFileSync(path, 'not a database')],
])("doctor says how to recover if Temporal's database %s", async (_, damage) => {
  const home = homeAt(scratch());
  createHome(home);
  const path = join(home.engine, 'temporal.db');
  new Database(path).exec('create table executions (id); insert into executions values (1)').close();
  writeFileSync(join(home.engine, 'server.json'), '{"version":"1.7.0"}');
  expect((await check(home, 'temporal')).detail).not.toContain('damaged');
  damage(path);
  expect(await check(home, 'temporal')).toMatchObject({
    ok: false,
    detail: expect.stringMatching(/is damaged .*oncely down.*oncely up/),
  });
});
