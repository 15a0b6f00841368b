/**
 * Distinguishes IDs that are unique everywhere, such as a UUID, from short IDs such as `F-1`, which unrelated
 * documents may share.
 */
import { digest } from '../../contracts/digest.ts';
import type { ReadFinding } from '../../sources/reading.ts';

/** Matches a URL, a UUID, a long hash or the name of a security advisory. */
const UNIQUE = /^https?:|[\da-f]{8}-[\da-f]{4}-|[\da-f]{16}|^(?:CVE|GHSA)-/i;

/**
 * Returns true if the finding has a short ID, such as `F-1` or `7`. Such an ID identifies a finding only together with
 * a similar title or text.
 */
export function isShortId({ id, reportedBy }: Pick<ReadFinding, 'id' | 'reportedBy'>): boolean {
  return id !== undefined && !reportedBy && !UNIQUE.test(id);
}

/** Returns the fingerprint of an ID or of a `--key`. */
export const fingerprintId = (id: string): string => digest('id', id);
