import { AsyncLocalStorage } from 'node:async_hooks';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  DummyDriver,
  Kysely,
  type QueryResult,
} from 'kysely';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { createHome, type Home } from '../home/home.ts';
import { migrate } from './migrate.ts';
import { FRAMES, Transaction } from './transaction.ts';

/**
 * The database, SQLite or PostgreSQL. Each module declares the tables that it owns. Columns hold only
 * text, integers, and times as milliseconds in `double precision`, which both databases return alike.
 */
export class Store {
  readonly home: Home;
  /** True on PostgreSQL: workers on other machines use it too, and cannot see this home's files. */
  readonly shared: boolean;
  readonly #driver: Driver;
  readonly #builder: Kysely<unknown>;
  readonly #transaction = new AsyncLocalStorage<Transaction>();

  constructor(home: Home, dialect: Dialect, shared: boolean) {
    this.home = home;
    this.shared = shared;
    this.#driver = dialect.createDriver();
    this.#builder = queryBuilder(dialect, (query) => this.#execute(query));
  }

  /** Connects, and applies the missing migrations. */
  async open(): Promise<void> {
    await this.#driver.init();
    await migrate(this);
  }

  /** Queries on these tables, inside the caller's transaction if there is one. */
  db<Tables>(): Kysely<Tables> {
    return this.#builder as Kysely<Tables>;
  }

  /**
   * Plain SQL with `?` for each value, for the statements that run several times for every finding:
   * building a query costs more than SQLite takes to run it.
   */
  async query<Row>(text: string, ...values: unknown[]): Promise<{ rows: Row[]; changed: boolean }> {
    let count = 0;
    const statement = this.shared ? text.replaceAll('?', () => `$${++count}`) : text;
    const { rows, numAffectedRows } = await this.#execute<Row>(CompiledQuery.raw(statement, values));
    return { rows, changed: Boolean(numAffectedRows) };
  }

  /**
   * Runs `work` as one transaction, which nested calls join. Transactions take turns on both databases,
   * so `work` may read and then write, and must not wait on the network.
   */
  atomically<T>(work: () => Promise<T>): Promise<T> {
    if (this.#transaction.getStore()) return work();
    const frame = FRAMES[this.shared ? 'postgres' : 'sqlite'].synced;
    return Transaction.run(this.#driver, frame, (transaction) => this.#transaction.run(transaction, work));
  }

  #execute<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    return this.#transaction.getStore()?.execute(query) ?? this.#executeAlone(query);
  }

  async #executeAlone<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const connection = await this.#driver.acquireConnection();
    try {
      return await connection.executeQuery(query);
    } finally {
      await this.#driver.releaseConnection(connection);
    }
  }

  close(): Promise<void> {
    return this.#driver.destroy();
  }
}

/** A Kysely that only writes the dialect's SQL, and leaves running it to `executeQuery`. */
function queryBuilder(dialect: Dialect, executeQuery: DatabaseConnection['executeQuery']): Kysely<unknown> {
  const driver = new DummyDriver();
  driver.acquireConnection = async () => ({ executeQuery }) as DatabaseConnection;
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => dialect.createAdapter(),
      createQueryCompiler: () => dialect.createQueryCompiler(),
      createIntrospector: (database) => dialect.createIntrospector(database),
    },
  });
}

export async function openStore(
  home: Home,
  databaseUrl: string | undefined = process.env.ONCELY_DATABASE_URL,
): Promise<Store> {
  createHome(home);
  const dialect = databaseUrl
    ? (await import('./postgres.ts')).postgresDialect(databaseUrl)
    : (await import('./sqlite.ts')).sqliteDialect(home.store);
  const store = new Store(home, dialect, Boolean(databaseUrl));
  try {
    await store.open();
    return store;
  } catch (cause) {
    await store.close().catch(() => {});
    if (cause instanceof OncelyError) throw cause;
    const where = databaseUrl ? 'that ONCELY_DATABASE_URL names' : home.store;
    throw new OncelyError('storage', `Cannot open the store ${where}: ${messageOf(cause)}`, { cause });
  }
}
