import { type Dialect, PostgresDialect } from 'kysely';
import pg from 'pg';

/** The server drops a connection whose other end has been silent for 30 s, where by default it waits two hours. */
const NOTICE_SILENCE =
  'set tcp_keepalives_idle = 15; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3; set tcp_user_timeout = 30000';

export function postgresDialect(connectionString: string): Dialect {
  const pool = new pg.Pool({
    connectionString,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    // A frozen worker must not keep the store's lock.
    idle_in_transaction_session_timeout: 30_000,
    // Nor may a laptop that falls asleep in the middle of a statement, which the server does not count as idle.
    onConnect: (client) => client.query(NOTICE_SILENCE),
  });
  // A connection that breaks is dropped by the pool, and the query that needed it fails by itself.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}
