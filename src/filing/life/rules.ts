/**
 * The rules by which `--key` and `--sync` close an issue, reopen it or leave it alone. docs/sync.md shows them as a
 * table.
 */
import { digest } from '../../contracts/digest.ts';
import type { Membership, Standing } from '../../contracts/issue-state.ts';
import { plural } from '../../contracts/text.ts';
import type { PlannedWrite } from '../../store/findings.ts';

export interface Life {
  /** True if the finding was filed with `--key`. */
  keyed?: boolean;
  /** The digest of the name that was given to `--sync`. */
  set?: string;
}

/** A set with at least this many open issues needs approval before most of them are closed. */
const LARGE_SET = 10;

export const digestSet = (name: string): string => digest('set', name);

const without = (sets: string[], set: string): string[] => sets.filter((other) => other !== set);

export function joinSet({ sets, left }: Membership, set: string): Membership {
  return { sets: [...without(sets, set), set], left: without(left, set) };
}

export function leaveSet({ sets, left }: Membership, set: string): Membership {
  return { sets: without(sets, set), left: [...without(left, set), set] };
}

/**
 * Returns true if filing the finding again reopens its issue. With `--sync`, that happens only if the finding had left
 * the set. Otherwise a person closed the issue on purpose.
 */
export function reopens({ reason, sets, left }: Standing, { keyed, set }: Life): boolean {
  return reason === 'completed' && Boolean(keyed || (set && sets.length === 0 && left.length > 0));
}

/**
 * Plans what else happens when a finding already has an issue: the issue may be reopened, or join the set. `own` is
 * false if the finding is only a comment on the issue, which then joins no set.
 */
export function planRepeat(issue: Standing, own: boolean, life: Life): Partial<PlannedWrite> {
  const { set } = life;
  const { sets, left, revision: occasion } = issue;
  if (reopens(issue, life)) {
    // The membership is written even if it is unchanged. That gives the issue a new revision, so the next reopening
    // gets a new idempotency key.
    const membership = set && own ? joinSet(issue, set) : occasion ? { sets, left } : undefined;
    return { action: 'reopen', amend: { state: 'open', membership }, occasion };
  }
  if (issue.state === 'closed') return { issueClosed: issue.reason };
  // An issue that belongs to no known project is written to as well, which assigns it to this project.
  const joins = set && own && (!sets.includes(set) || issue.unclaimed);
  return joins ? { amend: { membership: joinSet(issue, set) }, occasion } : {};
}

/**
 * Plans the change to an issue whose finding has left the set. A closed issue is only marked, so that it is reopened if
 * the finding returns.
 */
export function planDeparture(issue: Standing, set: string): Partial<PlannedWrite> {
  const { number, state, sets, revision: occasion } = issue;
  if (!sets.includes(set)) return {};
  const membership = leaveSet(issue, set);
  const others = membership.sets.length;
  if (state === 'open' && others === 0)
    return { action: 'close', amend: { state: 'completed', membership }, occasion };
  const why = state === 'closed' ? 'was closed already' : `stays open for ${plural(others, 'other set')}`;
  const warnings = [`#${number} has left the set, and ${why}.`];
  return { action: 'skip', amend: { membership }, occasion, warnings };
}

/**
 * Returns true if most of a large set would be closed. That needs approval, because a broken scan often looks as if
 * everything was fixed.
 */
export const isMassClosing = (closing: number, open: number): boolean =>
  open >= LARGE_SET && closing > open / 2;
