/**
 * Converts between real time and wall time. A wall time is the local date and time in a zone, encoded in milliseconds
 * as if it were UTC.
 */
import { Temporal } from 'temporal-polyfill';

const zoned = (time: number, zone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);

export const offsetAt = (time: number, zone: string): number => zoned(time, zone).offsetNanoseconds / 1e6;

export const wallAt = (time: number, zone: string): number => time + offsetAt(time, zone);

/**
 * Returns the first real time at which the zone's clocks show `wall`. If daylight saving skips that time, it returns
 * the moment of the jump.
 */
export function timeAt(wall: number, zone: string): number {
  const earlier = zoned(wall, 'UTC').toPlainDateTime().toZonedDateTime(zone, { disambiguation: 'earlier' });
  const skipped = earlier.epochMilliseconds + earlier.offsetNanoseconds / 1e6 !== wall;
  return ((skipped && earlier.getTimeZoneTransition('next')) || earlier).epochMilliseconds;
}
