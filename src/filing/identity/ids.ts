/** Tells the IDs that name one finding everywhere from those that any table may use. */
import { digest } from '../../contracts/digest.ts';
import type { ReadFinding } from '../../sources/reading.ts';

/** Matches an address, a UUID, a long hash and an advisory's name. */
const UNIQUE = /^https?:|[\da-f]{8}-[\da-f]{4}-|[\da-f]{16}|^(?:CVE|GHSA)-/i;

/** A short ID, such as `F-1` or `7`, names a finding only together with a similar title or text. */
export function isShortId({ id, reportedBy }: Pick<ReadFinding, 'id' | 'reportedBy'>): boolean {
  return id !== undefined && !reportedBy && !UNIQUE.test(id);
}

/** The fingerprint of an ID or of a `--key`. */
export const identityOf = (id: string): string => digest('id', id);
