import { AsyncLocalStorage } from 'node:async_hooks';
import { existsSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { CompiledQuery, type Dialect, Kysely } from 'kysely';
import { codeOf, messageOf, OncelyError } from '../contracts/errors.ts';
import { createHome, type Home } from '../home/home.ts';
import { migrate } from './migrate.ts';
import { damagedStore, witnessPath } from './witness.ts';

/**
 * The ID of the PostgreSQL advisory lock that every transaction takes. It can be any number that other users of the
 * database are unlikely to lock.
 */
const TRANSACTION_LOCK = 0x6f6e6365;
const ENDED = new Error('A statement was run after its transaction had ended.');

/**
 * The database, SQLite or PostgreSQL. Columns hold only text, integers, and times as milliseconds in
 * `double precision`, which both databases return alike.
 */
export class Store {
  readonly home: Home;
  /**
   * True on PostgreSQL, which workers on other machines may use too. Those workers cannot read this machine's files.
   */
  readonly shared: boolean;
  readonly #database: Kysely<unknown>;
  /**
   * The current transaction. Once it has failed or ended, `over` holds an error, which any further statement throws.
   * Without that, statements after an automatic rollback in SQLite would each be committed on their own.
   */
  readonly #transaction = new AsyncLocalStorage<{ db: Kysely<unknown>; over?: unknown }>();

  constructor(home: Home, dialect: Dialect, shared: boolean) {
    this.home = home;
    this.shared = shared;
    this.#database = new Kysely({
      dialect,
      log: (event) => {
        const transaction = this.#transaction.getStore();
        if (transaction && event.level === 'error') transaction.over ??= event.error;
      },
    });
  }

  get inTransaction(): boolean {
    return this.#transaction.getStore() !== undefined;
  }

  /** Runs a statement as `query` does, and returns the first column of each row. */
  async column<Value = string>(text: string, ...values: unknown[]): Promise<Value[]> {
    const { rows } = await this.query<Record<string, Value>>(text, ...values);
    return rows.map((row) => Object.values(row)[0] as Value);
  }

  /** Runs a statement that selects one JSON text, and parses it. Returns undefined if there is no row. */
  async json<Value>(text: string, ...values: unknown[]): Promise<Value | undefined> {
    const [json] = await this.column(text, ...values);
    return json && JSON.parse(json);
  }

  /** Inserts a row, whose keys are the names of the columns. `onConflict` is SQL. Returns true if it wrote. */
  async insert(table: string, row: object, onConflict = 'do nothing'): Promise<boolean> {
    const columns = Object.keys(row);
    const text = `insert into ${table} (${columns.join()}) values (${columns.map(() => '?').join()}) on conflict ${onConflict}`;
    return (await this.query(text, ...Object.values(row))).changed;
  }

  /**
   * Inserts a row. If a row with the same `key` exists, that row is updated instead, provided that it meets the SQL
   * `condition`. Returns true if a row was written.
   */
  upsert(table: string, key: object, fields: object, condition = 'true'): Promise<boolean> {
    const changes = Object.keys(fields).map((column) => `${column} = excluded.${column}`);
    const onConflict = `(${Object.keys(key).join()}) do update set ${changes.join()} where ${condition}`;
    return this.insert(table, { ...key, ...fields }, onConflict);
  }

  /** Runs a statement as `query` does, and returns its first row if it has one. */
  async first<Row>(text: string, ...values: unknown[]): Promise<Row | undefined> {
    return (await this.query<Row>(text, ...values)).rows[0];
  }

  /** Runs a statement, written as plain SQL with `?` for each value. It joins the current transaction, if there is one. */
  async query<Row>(text: string, ...values: unknown[]): Promise<{ rows: Row[]; changed: boolean }> {
    const transaction = this.#transaction.getStore();
    if (transaction?.over) throw transaction.over;
    const db = transaction?.db ?? this.#database;
    let count = 0;
    const statement = this.shared ? text.replaceAll('?', () => `$${++count}`) : text;
    const { rows, numAffectedRows } = await db.executeQuery<Row>(CompiledQuery.raw(statement, values));
    return { rows, changed: Boolean(numAffectedRows) };
  }

  /**
   * Runs `work` as one transaction. Nested calls share that transaction. Only one transaction runs at a time, so
   * `work` may safely read and then write, but must not wait on the network. On PostgreSQL, writes outside a
   * transaction can still happen at any time. That is deliberate: otherwise one frozen client could stop all others
   * from saving results. If such a write could change what `work` has read, wrap the write in `atomically` too.
   */
  atomically<T>(work: () => Promise<T>): Promise<T> {
    if (this.#transaction.getStore()) return work();
    return this.#database.transaction().execute((db) => {
      const transaction = { db, over: undefined as unknown };
      return this.#transaction.run(transaction, async () => {
        try {
          if (this.shared) await this.query(`select pg_advisory_xact_lock(${TRANSACTION_LOCK})`);
          const result = await work();
          if (transaction.over) throw transaction.over;
          return result;
        } finally {
          transaction.over = ENDED;
        }
      });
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
  const witness = witnessPath(home, databaseUrl);
  const existed = existsSync(witness);
  // This is checked before SQLite opens the path, because SQLite would create a new file and delete the old write-ahead
  // log.
  if (existed && !databaseUrl && !statSync(home.store, { throwIfNoEntry: false })?.size)
    throw damagedStore(home, false, existsSync(home.store) ? 'empty' : 'missing');
  const dialect = databaseUrl
    ? (await import('./postgres.ts')).postgresDialect(databaseUrl)
    : (await import('./sqlite.ts')).sqliteDialect(home.store);
  const store = new Store(home, dialect, Boolean(databaseUrl));
  try {
    await migrate(store, existed);
    // A failure is ignored, because a full disk must not prevent reading the store. The next call tries again.
    if (!existed) await writeFile(witness, '', { mode: 0o600 }).catch(() => {});
    return store;
  } catch (cause) {
    await store.close().catch(() => {});
    if (cause instanceof OncelyError) throw cause;
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(cause) ?? ''))
      throw damagedStore(home, false, `damaged (${messageOf(cause)})`);
    const where = databaseUrl ? 'that ONCELY_DATABASE_URL names' : home.store;
    throw new OncelyError('storage', `Cannot open the store ${where}: ${messageOf(cause)}`, { cause });
  }
}
