/** Parses a time that a user typed, in ISO 8601 or in English. */
import type { Component, ParsedComponents } from 'chrono-node';
import { badInput, type OncelyError } from '../../contracts/errors.ts';
import { offsetAt, timeAt, wallAt } from './wall-clock.ts';

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const DAY_AND_MONTH = /(?<![\d/.:-])(\d\d?)(?:\/(\d\d?)(?!\d)|[.-](\d\d?)[.-]\d{2,4})/;
const LONGEST = 100;
const DAY_MS = 24 * 3_600_000;
const YEAR_AND_MONTH = /\b\d{4}[-/.](\d\d?)[-/.]\d/;
const PART_OF_DAY = /morning|noon|evening|night/i;

/** Patterns of ambiguous input, each with its error message. chrono-node would silently pick one meaning. */
const AMBIGUOUS: [RegExp, string][] = [
  [/^(?!in ).*\b\d\d?h(?:\d\d)?\b/i, 'it could be a time of day or a duration. Write 09:00, or "in 9h".'],
  [
    /^(?!.*(?:morning|noon|evening|night|[\d ][ap]\.?m\b)).*(?:\bat [1-7](?![\w:.]| (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))|\b[1-7] o'?clock)/i,
    'it could be before or after noon. Add am or pm.',
  ],
  [/^(?!(?:at )?midnight$).*midnight/i, 'a day has midnight at both ends. Write 00:00 or 23:59.'],
];

interface Reading {
  start: ParsedComponents;
  time: number;
  /**
   * The local clock time that the text named, if any. It is used to reject a time that the clocks skip for daylight
   * saving.
   */
  wall?: number;
}

/**
 * Parses `given` into milliseconds since 1970. If it names a day without a time, `timeOfDay` (milliseconds after
 * midnight) is used.
 */
export async function readTime(given: string, zone: string, now: number, timeOfDay: number): Promise<number> {
  const text = given.trim().replace(/\s+/g, ' ');
  const refuse = (cause: string): OncelyError => badInput(`"${text}" ${cause}`);
  const onClocks = (wall: number): number => {
    const time = timeAt(wall, zone);
    if (wallAt(time, zone) === wall) return time;
    throw refuse(
      `does not exist in ${zone}: clocks skip it for daylight saving. Give a time outside the gap.`,
    );
  };

  const [, day, clock, offset] = ISO.exec(text) ?? [];
  if (day) {
    const wall = Date.parse(`${day}T${clock ?? '00:00'}Z`);
    const midnight = Date.parse(day);
    if (Number.isNaN(wall) || !new Date(midnight).toISOString().startsWith(day))
      throw refuse('is not on the calendar.');
    if (!offset) return clock ? onClocks(wall) : timeAt(wall + timeOfDay, zone);
    const time = Date.parse(`${day}T${clock}${offset.length === 3 ? `${offset}:00` : offset.toUpperCase()}`);
    if (Number.isNaN(time)) throw refuse('has an offset that no zone has.');
    return time;
  }

  const [one = 0, other = 0] = (DAY_AND_MONTH.exec(text) ?? []).slice(1).filter(Boolean).map(Number);
  if (one !== other && one <= 12 && other <= 12)
    throw refuse('is ambiguous: either number could be the month. Name the month, or write YYYY-MM-DD.');

  if (Number(YEAR_AND_MONTH.exec(text)?.[1]) > 12) throw refuse('is not on the calendar.');
  const words = text
    .slice(0, LONGEST + 1)
    .replace(/^(?:(?:today|tonight) (?:at )?midnight|(?:at )?midnight (?:today|tonight))$/i, 'midnight')
    // Input such as `9.30` is read as a time when the second number cannot be a month.
    .replace(/^(\d\d?)\.(00|1[3-9]|[2-5]\d)$/, '$1:$2');
  const [, doubt] = AMBIGUOUS.find(([pattern]) => pattern.test(words)) ?? [];
  if (doubt) throw refuse(`is ambiguous: ${doubt}`);

  const { parse } = await import('chrono-node/en');
  const read = (daysOn: number, forwardDate = false): Reading | undefined => {
    const reference = { instant: new Date(now + daysOn * DAY_MS), timezone: offsetAt(now, zone) / 60_000 };
    const [found] = text.length > LONGEST ? [] : parse(words, reference, { forwardDate });
    // The input is rejected if chrono-node understood only part of it, because the other words could change the
    // meaning.
    if (!found || found.end || !/^(?:at|on)?[\s.,]*$/i.test(words.replace(found.text, ''))) return undefined;
    const { start } = found;
    if (start.isCertain('timezoneOffset')) return { start, time: start.date().getTime() };
    if (!start.isCertain('hour') && !PART_OF_DAY.test(words))
      return { start, time: timeAt(toWallTime(start, 'year', 'month', 'day') + timeOfDay, zone) };
    const wall = toWallTime(start, 'year', 'month', 'day', 'hour', 'minute', 'second');
    return { start, time: timeAt(wall, zone), wall };
  };
  let reading = read(0);
  if (!reading || (reading.time < now && !/\b(?:last|past)\b/i.test(words))) {
    const named = (part: Component): boolean => reading?.start.isCertain(part) ?? false;
    // The parsed time is in the past, but the user means the next one, such as the coming Monday. The date parser,
    // chrono-node, picks the match nearest to today. So the text is parsed again with "today" moved forward: by a week
    // for a weekday, and by nine months for a date without a year. The parser's `forwardDate` option is no help,
    // because it gets days wrong outside the machine's time zone.
    if (named('weekday') && !named('day')) reading = read(7);
    else if (named('month') && !named('year')) reading = read(270);
    else reading = read(0, true);
  }
  if (!reading)
    throw refuse('is not a time that oncely can read. Write it like 2030-03-04T09:00 or "tomorrow 9am".');
  const { start, time, wall } = reading;
  const weekday = new Date(toWallTime(start, 'year', 'month', 'day')).getUTCDay();
  if (start.isCertain('weekday') && start.isCertain('day') && start.get('weekday') !== weekday)
    throw refuse('names a weekday that this date does not fall on. Check both.');
  return wall === undefined ? time : onClocks(wall);
}

function toWallTime(parsed: ParsedComponents, ...parts: Component[]): number {
  const [year = 0, month = 1, ...rest] = parts.map((part) => parsed.get(part) ?? 0);
  return Date.UTC(year, month - 1, ...rest);
}
