/**
 * Plan mode stores every reply, so that a repeated request gets the same reply. This saves space by removing long
 * texts, such as plans and notices, from old replies. The rows stay, so a repeat is still recognised.
 */
import type { PlanStatus, PlanStep } from '../contracts/plan.ts';
import { listLongReplies, readReply, saveReply } from '../store/plans.ts';
import type { Store } from '../store/store.ts';
import type { Reply } from './apply.ts';

type StoredReply = Reply & { value: PlanStep | PlanStatus };

/** Replies shorter than this hold no text to remove, so they are not loaded. */
const EMPTY_LENGTH = 100;

/** Shortens the replies from before the time `before`, and returns how many it changed. */
export async function pruneReplies(store: Store, before: number): Promise<number> {
  // Two replies of each session keep their texts: the latest reply to a `step` request (the agent asking for new
  // messages), and the latest reply to any other request. An agent or a workflow that crashed will repeat its last
  // request, and needs the whole reply.
  const latest = new Map<string, number>();
  let count = 0;
  for (const { plan, key, replied_at: at } of await listLongReplies(store, EMPTY_LENGTH)) {
    const reply = await readReply<StoredReply>(store, plan, key);
    if (!reply) continue;
    const series = `${plan} ${'notice' in reply.value ? 'step' : 'other'}`;
    if (!latest.has(series)) latest.set(series, at);
    if (at > before || at === latest.get(series)) continue;
    const bare = withoutTexts(reply);
    if (JSON.stringify(bare) === JSON.stringify(reply)) continue;
    await saveReply(store, plan, key, bare);
    count++;
  }
  return count;
}

function withoutTexts({ value, fingerprint }: StoredReply): Reply {
  if ('notice' in value) return { value: { ...value, notice: null, plan: null, reminders: [] } };
  const { proposal } = value;
  const plans = proposal?.plans.map((plan) => ({ ...plan, text: '' }));
  return { value: { ...value, proposal: proposal && { ...proposal, plans, comment: null } }, fingerprint };
}
