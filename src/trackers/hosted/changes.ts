import type { Backlog, ChangeCursor } from '../backlog.ts';
import type { Connection } from './connection.ts';

/**
 * A change that is newer than this is reported again next time, because timestamps count only seconds and an issue's
 * timeline lags behind.
 */
const SETTLING_MS = 5000;
/** The `since` time stays the same, so that the ETag stays valid, until the listing has more items than this. */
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
  // The first `since` came from this machine's clock, which may be ahead of the tracker's.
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
