import { OncelyError } from '../contracts/errors.ts';
import { MIGRATIONS } from './migrations/index.ts';
import type { Store } from './store.ts';
import { damagedStore } from './witness.ts';

/**
 * Applies the missing migrations in one transaction, so several processes may safely open the database at once.
 * `existed` is true if the database is known to have been set up before. If such a database records no migrations, it
 * is refused as damaged.
 */
export async function migrate(store: Store, existed: boolean): Promise<void> {
  const query = async (text: string, ...values: unknown[]): Promise<Record<string, string>[]> =>
    (await store.query<Record<string, string>>(text, ...values)).rows;
  const readVersion = async (): Promise<number> =>
    Number((await query('select max(number) as version from migrations'))[0]?.version);
  if ((await readVersion().catch(() => 0)) === MIGRATIONS.length) return;
  await store.atomically(async () => {
    await query('create table if not exists migrations (number integer primary key)');
    const version = await readVersion();
    if (existed && version === 0) throw damagedStore(store.home, store.shared, 'empty');
    if (version > MIGRATIONS.length) {
      throw new OncelyError(
        'store_too_new',
        `A newer oncely wrote this store (format ${version}; this one reads up to ${MIGRATIONS.length}). Upgrade oncely. Nothing was changed.`,
      );
    }
    for (const [index, steps] of MIGRATIONS.entries()) {
      if (index < version) continue;
      for (const step of steps) await (typeof step === 'string' ? query(step) : step(query));
      await query('insert into migrations (number) values (?)', index + 1);
    }
  });
}
