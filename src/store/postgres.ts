import { type Dialect, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';

/** Any number that other users of the database are unlikely to lock. Every release must use the same. */
const STORE_LOCK = 0x6f6e6365;

export function postgresDialect(connectionString: string): Dialect {
  const pool = new pg.Pool({
    connectionString,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    // A frozen worker must not keep the store's lock.
    idle_in_transaction_session_timeout: 30_000,
    pipeline: true,
  });
  // A connection that breaks is dropped by the pool, and the query that needed it fails by itself.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({
    pool: { connect: async () => withStoreLock(await pool.connect()), end: () => pool.end() },
  });
}

/**
 * Keeps every other write out of a transaction, as SQLite does. A transaction has the lock alone, and single writes
 * share it. Kysely takes a client for one transaction or for one statement.
 */
function withStoreLock(client: pg.PoolClient): PostgresPoolClient {
  let inTransaction = false;
  // The lock is a statement of its own, since a statement reads the rows as they were when it began to wait.
  const begin = (lock: string): Promise<pg.QueryResult> =>
    client.query(`begin; select ${lock}(${STORE_LOCK})`);

  async function query(text: string, values: unknown[]): Promise<pg.QueryResult> {
    if (text === 'begin') {
      inTransaction = true;
      return begin('pg_advisory_xact_lock').catch(async (error: unknown) => {
        // Kysely takes a failed `begin` for no transaction at all.
        await client.query('rollback').catch(() => {});
        throw error;
      });
    }
    if (inTransaction || text.startsWith('select')) return client.query(text, values);
    // Sent together, they take one round trip. After an error the commit rolls back.
    const [, result] = await Promise.all([
      begin('pg_advisory_xact_lock_shared'),
      client.query(text, values),
      client.query('commit'),
    ]);
    return result;
  }
  // The type also has a form for cursors, which nothing here uses.
  return {
    query: query as unknown as PostgresPoolClient['query'],
    release: (discard) => client.release(discard),
  };
}
