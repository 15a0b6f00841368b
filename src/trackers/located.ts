import { append } from '../contracts/collections.ts';
import type { Located } from './tracker.ts';

/**
 * Groups issues and comments by fingerprint, with open issues before closed ones. `found` must be ordered oldest first.
 */
export function byFingerprint(found: [fingerprint: string, Located][]): Map<string, Located[]> {
  const places = new Map<string, Located[]>();
  for (const state of ['open', 'closed'])
    for (const [fingerprint, place] of found) if (place.state === state) append(places, fingerprint, place);
  return places;
}

export function firstOfEach(places: Map<string, Located[]>): Map<string, Located> {
  return new Map([...places].map(([fingerprint, [first]]) => [fingerprint, first as Located]));
}
