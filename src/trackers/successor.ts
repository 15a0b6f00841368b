import { digest } from '../contracts/digest.ts';

/**
 * Derives a new key for a write that must be made again because it was undone or overwritten. The ledger would ignore
 * the old key.
 */
export const deriveNextKey = (key: string): string => digest(key, 'again');
