import { type Dialect, PostgresDialect } from 'kysely';
import pg from 'pg';

export function postgresDialect(connectionString: string): Dialect {
  const pool = new pg.Pool({
    connectionString,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    // A frozen worker must not keep the store's lock.
    idle_in_transaction_session_timeout: 30_000,
  });
  // A connection that breaks is dropped by the pool, and the query that needed it fails by itself.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}
