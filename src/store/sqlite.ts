import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { type Dialect, type SqliteDatabase, SqliteDialect, type SqliteStatement } from 'kysely';
import { codeOf, messageOf } from '../contracts/errors.ts';

const BUSY_MS = 30_000;
const STATEMENTS_KEPT = 500;

export function sqliteDialect(path: string): Dialect {
  return new SqliteDialect({ database: () => open(path) });
}

/**
 * Checks the whole database file without changing it. Returns a description of the damage, or undefined if there is
 * none.
 */
export function findDamage(path: string): string | undefined {
  const database = new Database(path, { readonly: true, timeout: BUSY_MS });
  try {
    if (!database.prepare('select 1 from sqlite_master').get()) return 'it has no tables';
    const verdict = String(database.pragma('quick_check(1)', { simple: true }));
    return verdict === 'ok' ? undefined : verdict.split('\n').at(-1);
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? '')) return messageOf(error);
    throw error;
  } finally {
    database.close();
  }
}

async function open(path: string): Promise<SqliteDatabase> {
  const database = new Database(path, { timeout: BUSY_MS });
  await useWriteAheadLog(database);
  database.pragma('synchronous = FULL');
  const statements = new Map<string, SqliteStatement>();
  return {
    close: () => void database.close(),
    prepare(sql) {
      if (statements.size >= STATEMENTS_KEPT) statements.clear();
      // Every transaction takes the write lock at its start. If a transaction read first and then found the lock
      // taken, SQLite would fail instead of waiting.
      const statement = statements.get(sql) ?? database.prepare(sql === 'begin' ? 'begin immediate' : sql);
      statements.set(sql, statement);
      return statement;
    },
  };
}

/**
 * Switches the database to WAL mode. When two processes switch a new database at once, SQLite fails without waiting
 * for its lock, so this retries.
 */
async function useWriteAheadLog(database: Database.Database): Promise<void> {
  for (const deadline = Date.now() + BUSY_MS; ; await sleep(20)) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error;
    }
  }
}
