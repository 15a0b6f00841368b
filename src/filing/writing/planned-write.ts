/** Decides what to write for a finding, from a person's decision and from what the tracker already has. */
import type { Decision } from '../../contracts/issue-run.ts';
import type { FingerprintedFinding, Match, PlannedWrite } from '../../store/findings.ts';
import type { Located } from '../../trackers/tracker.ts';
import {
  asKnown,
  findIssue,
  fingerprintsToLocate,
  isWhollyThere,
  type Places,
} from '../identity/recognise.ts';
import { type Life, planRepeat } from '../life/rules.ts';

/** A finding, with the issue that a survey matched it to although no fingerprint of its own is there. */
export type MatchedFinding = FingerprintedFinding & { match?: (Located & Match) | null };

/** `merged` are the findings merged into this one. */
export function planWrite(
  finding: MatchedFinding,
  merged: MatchedFinding[],
  decision: Decision | undefined,
  located: Places,
  life: Life = {},
): PlannedWrite {
  const group = [finding, ...merged];
  const members = group.map(({ index }) => index);
  if (decision?.action === 'skip') return { action: 'skip', members };
  if (decision?.action && decision.issue) {
    const { action, issue: number, labels: addLabels, assignees } = decision;
    // An edit sets them by itself.
    const amend = action !== 'edit' && (addLabels || assignees) ? { addLabels, assignees } : undefined;
    return { action, issue: { number, url: '' }, members, amend };
  }

  const places = new Map(fingerprintsToLocate(group).flatMap((one) => placeOf(one, located.get(one))));
  const guesses = decision?.action !== 'create';
  for (const { fingerprints, match } of guesses ? group : [])
    if (match && !match.changed) places.set(fingerprints.wording, match);
  const onTopic = places.get(asKnown(finding, places).fingerprints.topic ?? '');
  // A set's items keep their issues for life.
  const guessed = finding.match ?? (onTopic?.state === 'open' || life.set ? onTopic : undefined);
  const earlier = findIssue(finding, places) ?? (guesses ? guessed : undefined);
  if (!earlier) return { action: 'create', members };

  const own = [finding.match, ...fingerprintsToLocate([finding]).map((one) => places.get(one))].some(
    (place) => place?.number === earlier.number && !place.commentUrl,
  );
  const repeat = finding.closed ? {} : planRepeat(earlier, own, life);
  const news = group.filter((member) => !isWhollyThere(member, places)).map(({ index }) => index);
  if (news.length === 0 && !repeat.action)
    return { action: 'none', issue: refOf(earlier), members, ...repeat };
  const issue = { number: earlier.number, url: earlier.url };
  return { action: 'comment', issue, members: repeat.action ? members : news, ...repeat };
}

const placeOf = (fingerprint: string, place: Located | undefined): [string, Located][] =>
  place ? [[fingerprint, place]] : [];

export const refOf = ({ number, url, commentUrl }: Located): Match => ({ number, url, commentUrl });
