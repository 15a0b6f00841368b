// biome-ignore lint/style/noRestrictedImports: no workflow imports this file
import { createHash } from 'node:crypto';

/**
 * Returns a 128-bit hash of the arguments, in hex. These hashes are stored as keys, so the algorithm must never change.
 */
export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
