/** A reminder's parsed schedule, as it is stored. Times are milliseconds since 1970. */
export interface Schedule {
  zone: string;
  first: number;
  everyMs?: number;
  /** An interval in calendar days, so the local time of day stays the same when daylight saving changes. */
  everyDays?: number;
  cron?: string;
  until?: number;
  count?: number;
}

export const recurs = ({ everyMs, everyDays, cron }: Schedule): boolean =>
  Boolean(everyMs ?? everyDays ?? cron);
