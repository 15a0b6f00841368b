/**
 * Reads what the hook needs to know about an agent session, straight from SQLite. The hook runs before every prompt and
 * edit, and loading the usual query layer would make it much slower (see docs/performance.md).
 */

import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import type Sqlite from 'better-sqlite3';
import { digest } from '../contracts/digest.ts';
import type { Home } from '../home/home.ts';
import { hasNotice, newSession, type PlanState } from '../plans/plan-state.ts';
import type { PlanGlance } from '../plans/read.ts';
import { MIGRATIONS } from '../store/migrations/index.ts';
import { planId } from '../store/plans.ts';
import { witnessPath } from '../store/witness.ts';

export interface SessionFacts extends PlanGlance {
  /**
   * True if one of this session's reminders is overdue. That probably means that the Temporal server or the worker is
   * not running.
   */
  overdue: boolean;
}

type Query = (sql: string, ...values: string[]) => Promise<Record<string, string>[]>;

const BUSY_MS = 500;

export async function quickRead(home: Home, session: string): Promise<SessionFacts> {
  const query = await connect(home);
  const [plan] = await query('select state from plans where id = ?', planId(session));
  const state: PlanState = plan?.state ? JSON.parse(plan.state) : newSession(session);
  const inbox = await query('select key from inbox where session = ? and taken = 0 limit 1', digest(session));
  const scheduled = await query(
    "select details from executions where session = ? and state = 'scheduled'",
    digest(session),
  );
  const overdue = scheduled.some(({ details = '{}' }) => {
    const { next, paused } = JSON.parse(details);
    return !paused && next < Date.now();
  });
  return {
    active: state.active,
    pending: state.pending,
    news: hasNotice(state) || inbox.length > 0,
    overdue,
  };
}

/**
 * Opens the database and returns a query function. Nothing closes the connection, because the hook's process exits
 * right after.
 */
async function connect(home: Home): Promise<Query> {
  const local = !process.env.ONCELY_DATABASE_URL;
  if (local && !existsSync(home.store) && !existsSync(witnessPath(home))) return async () => [];
  if (local && statSync(home.store, { throwIfNoEntry: false })?.size) {
    const Database: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
    const database = new Database(home.store, { readonly: true, timeout: BUSY_MS });
    // The direct read needs the current schema. After an upgrade the code falls through to `openStore`, which runs the
    // migrations.
    if (database.prepare('select 1 from migrations where number = ?').get(MIGRATIONS.length))
      return async (sql, ...values) => database.prepare<string[], Record<string, string>>(sql).all(...values);
  }
  const store = await (await import('../store/store.ts')).openStore(home);
  return async (sql, ...values) => (await store.query<Record<string, string>>(sql, ...values)).rows;
}
