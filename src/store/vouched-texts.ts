/**
 * Records which texts are trusted. Any Temporal client can send plans, comments and reminders to an agent's session. A
 * client that can also write to oncely's database first saves a digest of its text here, which marks the text as
 * trusted. Any other text reaches the agent marked as untrusted.
 */
import { digest } from '../contracts/digest.ts';
import type { Store } from './store.ts';

/**
 * How long a digest is kept. The digest must still exist when its request is processed. That can be much later, if
 * oncely's background processes are stopped in between.
 */
const KEPT_MS = 30 * 86_400_000;

/** Records that `text` is trusted in this session. `text` may also be a proposal's list of plans. */
export function vouchFor(store: Store, session: string, text: string | string[]): Promise<void> {
  return store.atomically(async () => {
    await store.query('delete from vouched_texts where vouched_at < ?', Date.now() - KEPT_MS);
    await store.upsert('vouched_texts', { digest: digest(session, text) }, { vouched_at: Date.now() });
  });
}

export async function isVouchedFor(store: Store, session: string | null, text: unknown): Promise<boolean> {
  return Boolean(await store.first('select 1 from vouched_texts where digest = ?', digest(session, text)));
}
