type Query = (text: string, ...values: unknown[]) => Promise<Record<string, string>[]>;

/** SQL that both databases take, and functions for what they have no common SQL for. */
export type Migration = readonly (string | ((query: Query) => Promise<void>))[];
