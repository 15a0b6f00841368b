/**
 * Each run of `oncely work` has its own agent session, in which the user reviews the agent's plans. This file converts
 * between the run's ID and that session's name.
 */
import { listExecutions } from './executions.ts';
import type { Store } from './store.ts';

export const sessionOf = (work: string): string => `work ${work}`;

/** Returns the ID of the run of `oncely work` that owns this session, or undefined if there is none. */
export async function findWorkForSession(store: Store, session: string | null): Promise<string | undefined> {
  const id = /^work (.+)$/.exec(session ?? '')?.[1];
  return id && (await listExecutions(store, { id, kind: 'work' }))[0]?.id;
}
