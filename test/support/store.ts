import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { openStore } from '../../src/store/store.ts';
import { scratch } from './scratch.ts';

/** What to set ONCELY_DATABASE_URL to: a new database in the `postgres` project, and elsewhere nothing. */
export function freshDatabase() {
  const { url, bin } = inject('postgres') ?? {};
  if (!url) return '';
  const name = randomUUID();
  execFileSync(join(bin, 'createdb'), ['--maintenance-db', `${url}/postgres`, name]);
  return `${url}/${name}`;
}

/** A store in a new home, closed after the test. */
export async function freshStore() {
  const store = await openStore(homeAt(scratch()), freshDatabase());
  onTestFinished(() => store.close());
  return store;
}
