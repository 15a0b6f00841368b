import { type Dialect, PostgresDialect } from 'kysely';
import pg from 'pg';

/** Makes the server drop a connection that has been silent for 30 seconds. By default it would wait two hours. */
const NOTICE_SILENCE =
  'set tcp_keepalives_idle = 15; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3; set tcp_user_timeout = 30000';

export function postgresDialect(connectionString: string): Dialect {
  const pool = new pg.Pool({
    connectionString,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    // This ends a transaction that has been idle for 30 seconds, so that a frozen worker cannot keep the database's
    // lock.
    idle_in_transaction_session_timeout: 30_000,
    // This makes the server drop connections that go silent. Otherwise a laptop that falls asleep in the middle of a
    // statement would keep its database lock. The server's idle timeout does not cover that case.
    onConnect: (client) => client.query(NOTICE_SILENCE),
  });
  // These errors can be ignored: the pool drops a broken connection, and the query that used it gets its own error.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}
