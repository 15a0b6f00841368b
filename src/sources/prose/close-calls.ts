/** The places where a reading could have gone the other way. They are its doubts, and they give the next best readings. */
import { ancestorsOf, type Part } from './part.ts';
import {
  findingsOf,
  type Judge,
  likeliestIfTaken,
  type Pins,
  pinsFor,
  type Verdict,
  type Verdicts,
  verdictsOf,
} from './verdicts.ts';

/** Neighbours that have the same verdict, and the same runner-up. */
export interface CloseCall {
  parts: Part[];
  verdict: Verdict;
  other: Verdict;
  /** How likely it is that the verdict is wrong. */
  risk: number;
}

/** A verdict that is this likely to be wrong is a doubt. */
export const DOUBTFUL = 0.1;
/** A left-out stretch that would give this many findings is worth a doubt at half the risk. */
const MANY = 4;

/** The calls whose risk is at least `least`, the closest first. What a person has pinned is settled. */
export function closeCallsOf(verdicts: Verdicts, judge: Judge, pins: Pins, least: number): CloseCall[] {
  const calls: CloseCall[] = [];
  // A pin within a section that would be left out, or kept whole, has settled that section too.
  const isOverruled = (part: Part): boolean => judge.oddsOf(part).group < 0.5;
  const opened = new Set(
    [...pins].flatMap(([part, pin]) => (pin === 'context' ? [] : ancestorsOf(part).filter(isOverruled))),
  );
  const isSettled = (part: Part): boolean =>
    pins.has(part) ||
    opened.has(part) ||
    (part.parent !== undefined &&
      verdicts.get(part) === 'context' &&
      ancestorsOf(part).some((outer) => opened.has(outer) && outer.parent));
  const lastCallIn = new Map<Part | undefined, CloseCall | undefined>();
  for (const [part, verdict] of verdicts) {
    const call = pins.size > 0 && isSettled(part) ? undefined : callOn(part, verdict, judge, least);
    const last = lastCallIn.get(part.parent);
    if (call && last?.verdict === verdict && last.other === call.other) {
      last.parts.push(part);
      last.risk = Math.max(last.risk, call.risk);
      continue;
    }
    lastCallIn.set(part.parent, call);
    if (call) calls.push(call);
  }
  return calls.sort((a, b) => b.risk - a.risk);
}

function callOn(part: Part, verdict: Verdict, judge: Judge, least: number): CloseCall | undefined {
  const odds = judge.oddsOf(part);
  let risk = 1 - odds[verdict];
  if (risk < least / 2) return undefined;
  const rival = verdict === 'finding' ? 'group' : 'finding';
  const other =
    verdict === 'context' ? likeliestIfTaken(odds) : odds[rival] > odds.context ? rival : 'context';
  const isLongStretch =
    verdict === 'context' &&
    other === 'group' &&
    findingsOf(verdictsOf(part, judge, new Map([[part, 'group']]))).length >= MANY;
  if (isLongStretch) risk *= 2;
  return risk < least ? undefined : { parts: [part], verdict, other, risk };
}

/** The pins that decide a call the other way. */
export function overturned({ parts, verdict, other }: CloseCall, judge: Judge): Pins {
  return new Map(parts.flatMap((part) => [...pinsFor(part, other, judge, verdict === 'finding' ? 2 : 1)]));
}
