/** Finds the issues of a set whose findings the sources no longer have. */
import { plural } from '../../contracts/text.ts';
import type { FindingRecord } from '../../store/findings.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import type { RunRequest } from '../run.ts';
import type { Survey } from '../survey.ts';
import { departureOf } from './changes.ts';
import { isMassClosing, planDeparture, setOf } from './rules.ts';

export interface Departures {
  /** The entries that the run lacks so far. */
  added: FindingRecord[];
  notes: string[];
  /** They close most of a large set. */
  mass: boolean;
}

export async function findDepartures(
  tracker: Tracker,
  {
    settings,
    doubts = [],
    incomplete,
    unchecked = [],
  }: Pick<RunRequest, 'settings' | 'doubts' | 'incomplete' | 'unchecked'>,
  records: FindingRecord[],
  { advice, present, earlier }: Survey,
): Promise<Departures> {
  const name = settings?.sync;
  if (name === undefined) return { added: [], notes: [], mass: false };
  const set = setOf(name);
  const spared = new Set([...(await tracker.locate(unchecked)).values()].map(({ number }) => number));
  const members = await tracker.members(set);
  const absent = members.filter(
    ({ number }) => earlier.has(number) && !present.has(number) && !spared.has(number),
  );
  const notes = absent
    .filter(({ state, sets }) => state === 'open' && sets.length === 0)
    .map(({ number }) => `#${number} has left the set, but somebody reopened it, so it stays open.`);
  const gone = absent.filter(
    ({ sets, reason = 'completed' }) => sets.includes(set) && reason === 'completed',
  );

  const obstacle =
    incomplete ??
    (doubts.length > 0
      ? 'the reading has doubts. Correct or approve it in a review, and sync again'
      : undefined);
  if (obstacle) {
    const open = gone.filter(({ state }) => state === 'open').length;
    if (open > 0)
      notes.push(
        `The set lacks the findings of ${plural(open, 'open issue')}, but nothing is closed, since ${obstacle}.`,
      );
    return { added: [], notes, mass: false };
  }
  const listed = new Set(records.map(({ finding }) => finding.change?.issue.number));
  const rewordings = new Map<string, number[]>();
  for (const [index, { duplicateOf }] of advice) {
    const url = duplicateOf?.issue?.url;
    if (url) rewordings.set(url, [...(rewordings.get(url) ?? []), index]);
  }
  let index = records.at(-1)?.finding.index ?? 0;
  const added = gone
    .filter(({ number }) => !listed.has(number))
    .map((issue): FindingRecord => {
      const plan = { action: 'none' as const, issue: { number: issue.number, url: issue.url }, members: [] };
      return {
        finding: departureOf(++index, issue, set, name),
        advice: { plan: { ...plan, ...planDeparture(issue, set) }, rewordedAs: rewordings.get(issue.url) },
      };
    });
  const closing = gone.filter((issue) => planDeparture(issue, set).action === 'close').length;
  const open = members.filter(({ state, sets }) => state === 'open' && sets.includes(set)).length;
  return { added, notes, mass: isMassClosing(closing, open) };
}
