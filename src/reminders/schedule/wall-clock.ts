/** A wall time is what a zone's clocks show, as the milliseconds that the same reading has in UTC. */
import { Temporal } from 'temporal-polyfill';

const zoned = (time: number, zone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);

export const offsetAt = (time: number, zone: string): number => zoned(time, zone).offsetNanoseconds / 1e6;

export const wallAt = (time: number, zone: string): number => time + offsetAt(time, zone);

/** When clocks first show `wall`. If they jump over it, that is the moment of the jump. */
export function timeAt(wall: number, zone: string): number {
  const earlier = zoned(wall, 'UTC').toPlainDateTime().toZonedDateTime(zone, { disambiguation: 'earlier' });
  const skipped = earlier.epochMilliseconds + earlier.offsetNanoseconds / 1e6 !== wall;
  return ((skipped && earlier.getTimeZoneTransition('next')) || earlier).epochMilliseconds;
}
