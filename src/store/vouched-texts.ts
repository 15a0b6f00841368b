/**
 * Any Temporal client can send a session plans, comments and reminders. One with access to the store vouches for its
 * text here first. Text without that reaches the agent marked as untrusted.
 */
import { digest } from '../contracts/digest.ts';
import type { Store } from './store.ts';

/** A text is looked up once, when its request is applied. An engine that was stopped may do that much later. */
const KEPT_MS = 30 * 86_400_000;

/** `text` may be a proposal's list of plans. */
export function vouchFor(store: Store, session: string, text: string | string[]): Promise<void> {
  const insert = `insert into vouched_texts (digest, vouched_at) values (?, ?)
    on conflict (digest) do update set vouched_at = excluded.vouched_at`;
  return store.atomically(async () => {
    await store.query('delete from vouched_texts where vouched_at < ?', Date.now() - KEPT_MS);
    await store.query(insert, digest(session, text), Date.now());
  });
}

export async function isVouchedFor(store: Store, session: string | null, text: unknown): Promise<boolean> {
  return (
    (await store.query('select 1 from vouched_texts where digest = ?', digest(session, text))).rows.length > 0
  );
}
