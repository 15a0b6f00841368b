/**
 * Turns a reminder's options `in`, `at`, `every` and `cron` into a schedule. The date libraries are slow to load, so
 * they are imported only when needed.
 */
import { parseDuration, plainDuration } from '../../contracts/duration.ts';
import { badInput, messageOf } from '../../contracts/errors.ts';
import type { Timing } from '../../contracts/reminder.ts';
import { recurs, type Schedule } from './schedule.ts';

const DAY_MS = 24 * 3_600_000;
const MORNING_MS = 9 * 3_600_000;
const FARTHEST_MS = 100 * 365 * DAY_MS;

export async function readTiming(timing: Timing, now: number): Promise<Schedule> {
  const { in: delay, at, every, cron, until, count } = timing;
  const given = (...values: unknown[]): number => values.filter((value) => value !== undefined).length;
  if (given(delay, at, every, cron) === 0) throw badInput('Say when: give --in, --at, --every or --cron.');
  if (given(delay, at, cron) > 1 || given(every, cron) > 1)
    throw badInput('Give only one of --in, --at and --cron. --in or --at may give the start of an --every.');
  const zone = readZone(timing.tz);
  const readTime = async (text: string, timeOfDay: number): Promise<number> =>
    (await import('./read-time.ts')).readTime(text, zone, now, timeOfDay);

  const schedule: Schedule = { zone, first: now, count, ...(every !== undefined && readInterval(every)) };
  if (cron !== undefined) schedule.cron = cron.trim();
  if (delay !== undefined) schedule.first = now + readDuration(delay, 'Give a day with --at.');
  else if (at !== undefined) schedule.first = await readTime(at, MORNING_MS);
  else if (schedule.everyMs) schedule.first = now + schedule.everyMs;
  else schedule.first = await firstOnCalendar(schedule, now);
  if (schedule.first < now)
    throw badInput(
      `"${at}" is in the past: it was ${new Date(schedule.first).toISOString()}. Give a later time.`,
    );
  if (schedule.first > now + FARTHEST_MS)
    throw badInput('That is over 100 years away. Give an earlier time.');

  if (given(until, count) > 0 && !recurs(schedule))
    throw badInput('--until and --count go with --every or --cron.');
  if (count !== undefined && !(Number.isInteger(count) && count > 0))
    throw badInput('Give the count as a whole number from 1.');
  if (until !== undefined) schedule.until = await readTime(until, DAY_MS - 1);
  if ((schedule.until ?? Infinity) < schedule.first)
    throw badInput(`"${until}" is before the first time, ${new Date(schedule.first).toISOString()}.`);
  return schedule;
}

function readZone(name: string | undefined): string {
  const words = name?.trim().replaceAll(' ', '_');
  // Abbreviations are refused, because Intl reads BST as Bangladesh time, and EST as a zone without daylight saving.
  if (words && /^(?!gmt|[cew]et)[a-z]{2}t$/i.test(words))
    throw badInput(`"${name}" is ambiguous as a time zone. Give an IANA name, such as America/New_York.`);
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: words }).resolvedOptions();
    // If TZ is set to an unknown value, the system uses UTC and Intl reports no zone name.
    return !timeZone || timeZone === 'Etc/Unknown' ? 'UTC' : timeZone;
  } catch {
    throw badInput(`"${name}" is an unknown time zone. Give an IANA name, such as Europe/Berlin.`);
  }
}

/**
 * Parses a duration. Months, years and day names such as "Monday" are not fixed lengths of time, so they are refused.
 * `otherwise` is the advice that is added to that error message.
 */
function readDuration(text: string, otherwise: string): number {
  if (/month|year|[a-z]day/i.test(text))
    throw badInput(`"${text}" is not a fixed length of time. ${otherwise}`);
  return parseDuration(text);
}

function readInterval(text: string): Pick<Schedule, 'everyMs' | 'everyDays'> {
  const ms = readDuration(text, 'Use --cron, as in "0 9 * * mon" or "0 9 1 * *".');
  if (ms < 1000) throw badInput('Give an interval of at least 1s.');
  return ms % DAY_MS === 0 && /\d ?[dw]/i.test(plainDuration(text))
    ? { everyDays: ms / DAY_MS }
    : { everyMs: ms };
}

async function firstOnCalendar(schedule: Schedule, now: number): Promise<number> {
  const { createStepper } = await import('./occurrences.ts');
  const { cron } = schedule;
  let first: number | null;
  try {
    // The cron library would accept an ISO date and time as a pattern, so text with a colon is refused here.
    if (cron === '' || cron?.includes(':')) throw new Error('it needs five fields');
    first = createStepper(schedule)(now);
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: |\.$/g, '');
    throw badInput(`"${cron}" is not a cron expression: ${cause}. Write it like "0 9 * * mon-fri".`);
  }
  if (first === null) throw badInput(`The cron expression "${cron}" matches no future date.`);
  return first;
}
