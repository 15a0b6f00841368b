type Query = (text: string, ...values: unknown[]) => Promise<Record<string, string>[]>;

/**
 * The steps of a migration. A step is normally SQL that both SQLite and PostgreSQL accept. If no such SQL exists, the
 * step is a function.
 */
export type Migration = readonly (string | ((query: Query) => Promise<void>))[];
