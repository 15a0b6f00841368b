/**
 * Detects that oncely's database, the store, has been lost. Creating a store also creates an empty marker file in
 * oncely's data folder. If the marker exists but the store does not, the store was lost.
 */
import { join } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import type { Home } from '../home/home.ts';

export function witnessPath(home: Home, databaseUrl?: string): string {
  return join(home.root, databaseUrl ? `store-${digest(databaseUrl).slice(0, 12)}.made` : 'store.made');
}

/** Builds the error for a damaged store. `damage` completes the sentence "The store is …". */
export function damagedStore(home: Home, shared: boolean, damage: string): OncelyError {
  const [where, restore] = shared
    ? ['that ONCELY_DATABASE_URL names', 'restore the database with pg_restore']
    : [home.store, 'delete store.db-wal and store.db-shm, and put store.db back from a backup'];
  return new OncelyError(
    'storage',
    `The store ${where} is ${damage}. It recorded what was done, so oncely will not go on without it. To restore it: run \`oncely down\`, ${restore}. To start afresh: run \`oncely down\`, and move the folder ${home.root} away. Pending reminders are then gone, and an ID that was used before runs again.`,
  );
}
