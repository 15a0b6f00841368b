import type { Status } from '../contracts/execution.ts';
import { countDeliveries } from '../store/deliveries.ts';
import type { Store } from '../store/store.ts';

/** Computes the final status of a reminder from the states of its deliveries. */
export async function computeFinalStatus(store: Store, id: string, cancelled: boolean): Promise<Status> {
  const counts = await countDeliveries(store, id);
  const progress =
    Object.entries(counts)
      .map(([state, count]) => `${count} ${state}`)
      .join(', ') || 'nothing was sent';
  if (cancelled) return { state: 'cancelled', progress };
  // A delivery can still be `scheduled` here if it was about to be retried when a crash came. Such a delivery counts
  // as failed.
  if (!counts.unconfirmed && !counts.failed && !counts.scheduled) return { state: 'done', progress };
  const message = `Not every delivery is known to have arrived. ${adviceFor(id, Boolean(counts.unconfirmed))}`;
  return {
    state: counts.unconfirmed ? 'unconfirmed' : 'failed',
    progress,
    error: { code: 'unreachable', message },
  };
}

export function adviceFor(id: string, inDoubt: boolean): string {
  return `${inDoubt ? `If it arrived, say so with \`oncely confirm ${id}\`. ` : ''}Send it again with: oncely retry ${id}`;
}
