import { CompiledQuery, type DatabaseConnection, type Driver, type QueryResult } from 'kysely';

/** Any number that other users of the database are unlikely to lock. */
const TRANSACTION_LOCK = 0x6f6e6365;

/** The statements around a transaction's own. `after` runs whether it commits or not. */
export interface Frame {
  begin: string[];
  after?: string;
}

/** Both take a lock at the start: a transaction that reads first cannot wait for it later. */
export const FRAMES = {
  sqlite: {
    synced: { begin: ['begin immediate'] },
    // SQLite takes this setting only between transactions.
    unsynced: {
      begin: ['pragma synchronous = normal', 'begin immediate'],
      after: 'pragma synchronous = full',
    },
  },
  postgres: {
    synced: { begin: ['begin', `select pg_advisory_xact_lock(${TRANSACTION_LOCK})`] },
    unsynced: {
      begin: [
        'begin',
        `select pg_advisory_xact_lock(${TRANSACTION_LOCK})`,
        'set local synchronous_commit = off',
      ],
    },
  },
} satisfies Record<string, Record<string, Frame>>;

/**
 * One transaction, run straight on Kysely's driver. Kysely's own wrappers cost about twenty promises a statement,
 * and a finding takes thirty statements.
 */
export class Transaction {
  readonly #connection: DatabaseConnection;
  /** Why it takes no more statements. After an error SQLite may have rolled back, and would commit each one alone. */
  #over: unknown;

  private constructor(connection: DatabaseConnection) {
    this.#connection = connection;
  }

  static async run<T>(
    driver: Driver,
    frame: Frame,
    work: (transaction: Transaction) => Promise<T>,
  ): Promise<T> {
    const connection = await driver.acquireConnection();
    const transaction = new Transaction(connection);
    try {
      for (const statement of frame.begin) await connection.executeQuery(CompiledQuery.raw(statement));
      const result = await work(transaction);
      if (transaction.#over) throw transaction.#over;
      transaction.#over = ENDED;
      await driver.commitTransaction(connection);
      return result;
    } catch (error) {
      transaction.#over = ENDED;
      // It fails where there is nothing to roll back, or no connection, which the driver then discards.
      await driver.rollbackTransaction(connection).catch(() => {});
      throw error;
    } finally {
      try {
        if (frame.after) await connection.executeQuery(CompiledQuery.raw(frame.after));
      } finally {
        await driver.releaseConnection(connection);
      }
    }
  }

  async execute<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.#over) throw this.#over;
    try {
      return await this.#connection.executeQuery(query);
    } catch (error) {
      this.#over ??= error;
      throw error;
    }
  }
}

const ENDED = new Error('A statement came after the end of its transaction.');
