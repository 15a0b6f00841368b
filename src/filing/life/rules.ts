/** When `--key` and `--sync` close an issue, reopen it or leave it alone. docs/sync.md has these rules as a table. */
import { digest } from '../../contracts/digest.ts';
import type { Membership, Standing } from '../../contracts/issue-state.ts';
import { plural } from '../../contracts/text.ts';
import type { PlannedWrite } from '../../store/findings.ts';

export interface Life {
  /** The finding has a `--key`. */
  keyed?: boolean;
  /** The digest of the set that is synced. */
  set?: string;
}

/** From this many open issues on, a set is large. */
const LARGE_SET = 10;

export const setOf = (name: string): string => digest('set', name);

const without = (sets: string[], set: string): string[] => sets.filter((other) => other !== set);

export function joined({ sets, left }: Membership, set: string): Membership {
  return { sets: [...without(sets, set), set], left: without(left, set) };
}

export function departed({ sets, left }: Membership, set: string): Membership {
  return { sets: without(sets, set), left: [...without(left, set), set] };
}

/** A set reopens only what was gone in between. If it still has the finding, a person closed the issue in spite of it. */
export function reopens({ reason, sets, left }: Standing, { keyed, set }: Life): boolean {
  return reason === 'completed' && Boolean(keyed || (set && sets.length === 0 && left.length > 0));
}

/** What to add to the plan for a finding that has this issue. Only an issue that is the finding's `own` joins a set. */
export function planRepeat(issue: Standing, own: boolean, life: Life): Partial<PlannedWrite> {
  const { set } = life;
  const { sets, left, revision: occasion } = issue;
  if (reopens(issue, life)) {
    // Writing the marker gives the issue a new revision, and so the next reopening a new key.
    const membership = set && own ? joined(issue, set) : occasion ? { sets, left } : undefined;
    return { action: 'reopen', amend: { state: 'open', membership }, occasion };
  }
  if (issue.state === 'closed') return { issueClosed: issue.reason };
  // Writing to an unclaimed issue makes it this project's.
  const joins = set && own && (!sets.includes(set) || issue.unclaimed);
  return joins ? { amend: { membership: joined(issue, set) }, occasion } : {};
}

/** For an issue whose finding is no longer in the set. A closed one is only marked, so that a return reopens it. */
export function planDeparture(issue: Standing, set: string): Partial<PlannedWrite> {
  const { number, state, sets, revision: occasion } = issue;
  if (!sets.includes(set)) return {};
  const membership = departed(issue, set);
  const others = membership.sets.length;
  if (state === 'open' && others === 0)
    return { action: 'close', amend: { state: 'completed', membership }, occasion };
  const why = state === 'closed' ? 'was closed already' : `stays open for ${plural(others, 'other set')}`;
  const warnings = [`#${number} has left the set, and ${why}.`];
  return { action: 'skip', amend: { membership }, occasion, warnings };
}

/** A scan that broke often looks like one in which everything is fixed. */
export const isMassClosing = (closing: number, open: number): boolean =>
  open >= LARGE_SET && closing > open / 2;
