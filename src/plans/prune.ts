/** Takes the texts out of old replies. Their keys stay, so a request that is repeated is still not applied again. */
import type { PlanStatus, PlanStep } from '../contracts/plan.ts';
import { listLongReplies, readReply, saveReply } from '../store/plans.ts';
import type { Store } from '../store/store.ts';
import type { Reply } from './apply.ts';

type StoredReply = Reply & { value: PlanStep | PlanStatus };

/** A step that had nothing to tell is shorter than this, and so is never read. */
const EMPTY_LENGTH = 100;

/** Returns how many it changed. */
export async function pruneReplies(store: Store, before: number): Promise<number> {
  // An agent that crashed will repeat its last step, and a workflow that was interrupted its last request.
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
