import type { Mishap } from '../aim.ts';
import { arrivalAt, type Strike, WRITES } from './strike.ts';

/** A user's own searchable effect is promised only against requests that land within its `settle`. */
const HELD = WRITES.filter((gate) => gate !== 'searchable service');

export function spoilReply(kind: Mishap['kind'], leastMs = 0, mostMs = 0): Strike {
  return async (stage, dice) => {
    const reads = kind !== 'late' && dice.percent(12);
    const arrival = await arrivalAt(stage, dice, reads ? ['read'] : kind === 'late' ? HELD : WRITES);
    if (!(await arrival?.pass({ kind, ms: dice.between(leastMs, mostMs) }))) return 'missed';
    return reads ? 'outside' : 'inside';
  };
}
