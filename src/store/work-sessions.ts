/** Returns the name of the plan session in which a work's plans are reviewed. */
import { listExecutions } from './executions.ts';
import type { Store } from './store.ts';

export const sessionOf = (work: string): string => `work ${work}`;

/** Returns the ID of the work that owns this plan session, or undefined if no work does. */
export async function findWorkForSession(store: Store, session: string | null): Promise<string | undefined> {
  const id = /^work (.+)$/.exec(session ?? '')?.[1];
  return id && (await listExecutions(store, { id, kind: 'work' }))[0]?.id;
}
