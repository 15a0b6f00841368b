/** A timing once it is understood. It is stored. Times are milliseconds since 1970. */
export interface Schedule {
  zone: string;
  first: number;
  everyMs?: number;
  /** Counted on the calendar, so the time of day stays. */
  everyDays?: number;
  cron?: string;
  until?: number;
  count?: number;
}

export const recurs = ({ everyMs, everyDays, cron }: Schedule): boolean =>
  Boolean(everyMs ?? everyDays ?? cron);
