import { AsyncLocalStorage } from 'node:async_hooks';
import { CompiledQuery, Kysely, sql } from 'kysely';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { createHome, type Home } from './home.ts';
import { migrate } from './migrate.ts';

/** Any number that other users of the database are unlikely to lock. */
const TRANSACTION_LOCK = 0x6f6e6365;

/**
 * The database, SQLite or PostgreSQL. Each module declares the tables that it owns. Columns hold only
 * text, integers, and times as milliseconds in `double precision`, which both databases return alike.
 */
export class Store {
  readonly home: Home;
  /** True on PostgreSQL: workers on other machines use it too, and cannot see this home's files. */
  readonly shared: boolean;
  readonly #database: Kysely<unknown>;
  readonly #transaction = new AsyncLocalStorage<Kysely<unknown>>();

  constructor(home: Home, database: Kysely<unknown>, shared: boolean) {
    this.home = home;
    this.#database = database;
    this.shared = shared;
  }

  /** Queries on these tables, inside the caller's transaction if there is one. */
  db<Tables>(): Kysely<Tables> {
    return (this.#transaction.getStore() ?? this.#database) as Kysely<Tables>;
  }

  /**
   * Plain SQL with `?` for each value, for the statements that run several times for every finding:
   * building a query costs more than SQLite takes to run it.
   */
  async query<Row>(text: string, ...values: unknown[]): Promise<{ rows: Row[]; changed: boolean }> {
    let count = 0;
    const statement = this.shared ? text.replaceAll('?', () => `$${++count}`) : text;
    const { rows, numAffectedRows } = await this.db().executeQuery<Row>(CompiledQuery.raw(statement, values));
    return { rows, changed: Boolean(numAffectedRows) };
  }

  /**
   * Runs `work` as one transaction, which nested calls join. Transactions take turns on both databases,
   * so `work` may read and then write, and must not wait on the network.
   */
  atomically<T>(work: () => Promise<T>): Promise<T> {
    if (this.#transaction.getStore()) return work();
    return this.#transact(this.#database, work);
  }

  /**
   * A transaction that does not wait for the disk. A crash of the process loses nothing, and the next ordinary
   * write takes it to the disk too, so it suits a write that such a one must follow before it matters.
   */
  unsynced<T>(work: () => Promise<T>): Promise<T> {
    if (this.#transaction.getStore()) return work();
    if (this.shared) {
      return this.atomically(() => this.query('set local synchronous_commit = off').then(work));
    }
    // SQLite takes this setting only between transactions.
    return this.#database.connection().execute(async (connection) => {
      await connection.executeQuery(CompiledQuery.raw('pragma synchronous = normal'));
      try {
        return await this.#transact(connection, work);
      } finally {
        await connection.executeQuery(CompiledQuery.raw('pragma synchronous = full'));
      }
    });
  }

  #transact<T>(database: Kysely<unknown>, work: () => Promise<T>): Promise<T> {
    return database.transaction().execute(async (transaction) => {
      if (this.shared) await sql`select pg_advisory_xact_lock(${TRANSACTION_LOCK})`.execute(transaction);
      return this.#transaction.run(transaction, work);
    });
  }

  close(): Promise<void> {
    return this.#database.destroy();
  }
}

export async function openStore(
  home: Home,
  databaseUrl: string | undefined = process.env.ONCELY_DATABASE_URL,
): Promise<Store> {
  createHome(home);
  const dialect = databaseUrl
    ? (await import('./postgres.ts')).postgresDialect(databaseUrl)
    : (await import('./sqlite.ts')).sqliteDialect(home.store);
  const store = new Store(home, new Kysely({ dialect }), Boolean(databaseUrl));
  try {
    await migrate(store);
    return store;
  } catch (cause) {
    await store.close().catch(() => {});
    if (cause instanceof OncelyError) throw cause;
    const where = databaseUrl ? 'that ONCELY_DATABASE_URL names' : home.store;
    throw new OncelyError('storage', `Cannot open the store ${where}: ${messageOf(cause)}`, { cause });
  }
}
