import type { Backlog, ChangeCursor } from '../backlog.ts';
import type { Connection } from './connection.ts';

/**
 * A change from the last five seconds is reported again by the next call. Timestamps count only whole seconds, and an
 * issue's timeline may not show the change yet.
 */
const SETTLING_MS = 5000;
/**
 * Changes are listed from a start time, `since`. That time is moved forward only when the list grows longer than this.
 * Until then the request stays the same, so its ETag stays valid.
 */
const LONGEST_KEPT = 30;

export async function changesSince(
  { api, service }: Connection,
  cursor: ChangeCursor | undefined,
): ReturnType<Backlog['changes']> {
  const since = cursor?.since ?? Date.now() - service.listingLagMs;
  const first = await api.backlog.changed(since, undefined, cursor?.etag);
  if (!first) return { cursor: cursor ?? {}, numbers: [] };
  const items = [...first.items];
  for (let page: typeof first | undefined = first; page?.next; items.push(...(page?.items ?? [])))
    page = await api.backlog.changed(since, page.next);

  const times = items.map(({ number, updated_at }) => [number, Date.parse(updated_at)] as const);
  const settled = times.filter(([, at]) => at <= first.at - SETTLING_MS);
  // `since` must not be later than this time, which comes from the tracker's clock. The first `since` came from this
  // machine's clock, which may be ahead.
  const latest = first.at - service.listingLagMs;
  const keeps = since <= latest && items.length <= (first.etag ? LONGEST_KEPT : 0);
  return {
    cursor: {
      since: keeps ? since : latest,
      etag: settled.length === times.length && !first.next ? first.etag : undefined,
      seen: Object.fromEntries(settled),
    },
    numbers: cursor
      ? times.filter(([number, at]) => cursor.seen?.[number] !== at).map(([number]) => number)
      : 'all',
  };
}
