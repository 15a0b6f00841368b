import { digest } from '../contracts/digest.ts';

/** The ledger never forgets a write, so one that was undone or overwritten is made again under this key. */
export const successorOf = (key: string): string => digest(key, 'again');
