/** Makes the store's writes fail from outside the product, with triggers that raise while a row tells them to. */
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import pg from 'pg';
import { codeOf } from '../src/contracts/errors.ts';
import type { Home } from '../src/home/home.ts';

export const EVERY_TABLE = '*';

export interface StoreBreaker {
  /** Writes to the table fail with this message, until the next call. */
  fail(table: string, message: string): Promise<void>;
  mend(): Promise<void>;
  close(): Promise<void>;
}

const WRITES = ['insert', 'update', 'delete'];
const ORDERS = 'create table chaos_orders (victim text, message text)';
const messageFor = (table: string): string =>
  `(select message from chaos_orders where victim in (${table}, '${EVERY_TABLE}') limit 1)`;

export async function openStoreBreaker(home: Home, databaseUrl: string | undefined): Promise<StoreBreaker> {
  const { run, close } = await (databaseUrl ? onPostgres(databaseUrl) : onSqlite(home.store));
  await run(`insert into chaos_orders values ('', '')`);
  const fail = (table: string, message: string): Promise<void> =>
    run(`update chaos_orders set victim = '${table}', message = '${message}'`);
  return { fail, mend: () => fail('', ''), close };
}

interface Connection {
  run(sql: string): Promise<void>;
  close(): Promise<void>;
}

async function onSqlite(path: string): Promise<Connection> {
  // SQLite's own wait would stop this process, which may be the one to thaw the lock's holder.
  const database = new Database(path, { timeout: 0 });
  async function run(sql: string): Promise<void> {
    for (; ; await sleep(2)) {
      try {
        return void database.exec(sql);
      } catch (error) {
        if (!/^SQLITE_(BUSY|FULL|IOERR)/.test(codeOf(error) ?? '')) throw error;
      }
    }
  }
  const tables = database.prepare("select name from sqlite_schema where type = 'table'").pluck().all();
  await run(ORDERS);
  for (const table of tables) {
    const message = messageFor(`'${table}'`);
    for (const write of WRITES) {
      await run(`create trigger "chaos ${write} ${table}" before ${write} on "${table}"
        when ${message} is not null begin select raise(abort, ${message}); end`);
    }
  }
  return { run, close: async () => void database.close() };
}

async function onPostgres(url: string): Promise<Connection> {
  const client = new pg.Client(url);
  await client.connect();
  const run = async (sql: string): Promise<void> => void (await client.query(sql));
  const { rows } = await client.query("select tablename from pg_tables where schemaname = 'public'");
  await run(ORDERS);
  await run(`create function chaos() returns trigger language plpgsql as $$
    declare message text := ${messageFor('tg_table_name')};
    begin if message is not null then raise exception '%', message; end if; return coalesce(new, old); end $$`);
  for (const { tablename } of rows) {
    await run(
      `create trigger chaos before ${WRITES.join(' or ')} on "${tablename}" for each row execute function chaos()`,
    );
  }
  return { run, close: () => client.end() };
}
