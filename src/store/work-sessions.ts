/** A work's plans are answered in a plan session that is named after it. */
import { listExecutions } from './executions.ts';
import type { Store } from './store.ts';

export const sessionOf = (work: string): string => `work ${work}`;

/** The ID of the work whose session this is, if it is a work's. */
export async function workOf(store: Store, session: string | null): Promise<string | undefined> {
  const id = /^work (.+)$/.exec(session ?? '')?.[1];
  return id && (await listExecutions(store, { id, kind: 'work' }))[0]?.id;
}
