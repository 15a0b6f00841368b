// biome-ignore lint/style/noRestrictedImports: no workflow imports this file
import { createHash } from 'node:crypto';

/** 128 bits that stand for these parts. Keys and fingerprints are stored, so this must never change. */
export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
