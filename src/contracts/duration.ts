import { badInput } from './errors.ts';

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|wks?|weeks?)$/, 604_800_000],
];
const SPOKEN: [RegExp, string][] = [
  [/^(?:in |every |\+)/i, ''],
  [/^half an hour$/i, '30m'],
  [/^daily$/i, '1d'],
  [/^(?:an? |one )?(second|minute|hour|day|week)(?:ly)?$/i, '1 $1'],
  [/^(\d+),(\d\d? ?[a-z]+)$/i, '$1.$2'],
  [/(\d ?(?:h|hrs?|hours?) ?[0-5]?\d)$/i, '$1m'],
  [/(\d ?(?:m|mins?|minutes?) ?[0-5]?\d)$/i, '$1s'],
];
const PART = /(\d+(?:\.\d+)?|\.\d+) ?([a-z]+)(?:,? (?:and )?)?/gy;
const LONGEST_MS = 100 * 365 * 86_400_000;

/**
 * Parses a duration such as `90s`, `1h30m` or `2 days` into milliseconds. `flag` is the option to name in an error
 * message.
 */
export function parseDuration(text: string, flag?: string): number {
  const words = plainDuration(text).toLowerCase();
  if (words === '0') return 0;
  let [total, read] = [0, 0];
  for (const [part, count, unit = ''] of words.slice(0, 100).matchAll(PART)) {
    total += Number(count) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? Number.NaN);
    read += part.length;
  }
  if (words && read === words.length && total <= LONGEST_MS) return Math.round(total);
  throw badInput(
    `${flag ? `${flag}: ` : ''}"${text}" is not a duration of up to 100 years. Give a number and a unit (ms, s, m, h, d or w), as in 90s or 1h30m.`,
  );
}

/** Rewrites informal durations, such as "an hour", "daily" or "1h30", as numbers with units. */
export function plainDuration(text: string): string {
  const words = String(text).trim().replace(/\s+/g, ' ');
  return SPOKEN.reduce((plain, [spoken, written]) => plain.replace(spoken, written), words);
}
