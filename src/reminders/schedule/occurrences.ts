/** Computes the times at which a recurring reminder is due. The functions never read the clock. */
import { Cron } from 'croner';
import type { Occurrence } from '../../contracts/reminder-state.ts';
import type { Schedule } from './schedule.ts';
import { offsetAt, timeAt, wallAt } from './wall-clock.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

type Step = (after: number) => number | null;

const onGrid =
  (origin: number, gap: number): Step =>
  (after) =>
    origin + Math.max(Math.floor((after - origin) / gap) + 1, 0) * gap;

/**
 * Turns a schedule in local clock time into one in absolute time. If the clocks jump forward over a due time for
 * daylight saving, the reminder fires once, right after the jump. If they go back and show a due time twice, it fires
 * only the first time.
 */
function onWallClock(nextWall: Step, zone: string): Step {
  return (after) => {
    for (let wall = nextWall(wallAt(after, zone)); wall !== null; wall = nextWall(wall)) {
      const time = timeAt(wall, zone);
      if (time > after) return time;
    }
    return null;
  };
}

/**
 * Returns a function that gives the first due time after a given time, or null after the schedule's end. The caller
 * must enforce the schedule's `count`.
 */
export function createStepper({ zone, first, everyMs, everyDays, cron, until = Infinity }: Schedule): Step {
  let step: Step = () => null;
  if (everyMs) step = onGrid(first, everyMs);
  if (everyDays) step = onWallClock(onGrid(wallAt(first, zone), everyDays * DAY), zone);
  if (cron) {
    const pattern = new Cron(cron, { utcOffset: 0 });
    step = onWallClock((wall) => pattern.nextRun(new Date(wall))?.getTime() ?? null, zone);
  }
  return (after) => {
    const next = step(after);
    return next !== null && next <= until ? next : null;
  };
}

export function upcoming(schedule: Schedule, next: number, most: number): number[] {
  const step = createStepper(schedule);
  const times = [];
  for (let time: number | null = next; time !== null && times.length < most; time = step(time))
    times.push(time);
  return times;
}

/**
 * Finds the latest of the due times from `next` up to `now`, and counts the earlier ones as missed. If `next` is in
 * the future, the due time is `next` itself.
 */
export function latestOccurrence(schedule: Schedule, next: number, now: number): Occurrence {
  const { zone, everyMs, cron, until = Infinity } = schedule;
  const step = createStepper(schedule);
  const end = Math.min(now, until);
  let [dueAt, missed, following] = [next, 0, step(next)];
  // A cron expression fires at the same minutes in every hour that it matches. So missed times are counted a whole hour
  // at a time, which is much faster after a long outage.
  let hourly: { count: number; span: number } | undefined;

  while (following !== null && following <= end) {
    let [count, span] = [1, 0];
    if (everyMs) {
      count += Math.floor((end - following) / everyMs);
      span = (count - 1) * everyMs;
    } else if (cron) {
      const start = following - (wallAt(following, zone) % HOUR);
      const whole = dueAt < start && start + HOUR <= end;
      if (whole && offsetAt(start - HOUR, zone) === offsetAt(start + HOUR, zone)) {
        if (!hourly) {
          const times = upcoming({ ...schedule, until: start + HOUR - 1 }, following, Infinity);
          hourly = { count: times.length, span: Math.max(...times) - following };
        }
        ({ count, span } = hourly);
      }
    }
    dueAt = following + span;
    missed += count;
    following = step(dueAt);
  }
  return { dueAt, missed, following };
}
