type Query = (text: string, ...values: unknown[]) => Promise<Record<string, string>[]>;

/**
 * The steps of a migration. Each is SQL that both SQLite and PostgreSQL accept, or a function where they have no SQL in
 * common.
 */
export type Migration = readonly (string | ((query: Query) => Promise<void>))[];
