const SPOKEN: [RegExp, string][] = [
  [/^(?:in |every |\+)/i, ''],
  [/^half an hour$/i, '30m'],
  [/^daily$/i, '1d'],
  [/^(?:an? |one )?(second|minute|hour|day|week)(?:ly)?$/i, '1 $1'],
  [/^(\d+),(\d\d? ?[a-z]+)$/i, '$1.$2'],
  [/(\d ?(?:h|hrs?|hours?) ?[0-5]?\d)$/i, '$1m'],
  [/(\d ?(?:m|mins?|minutes?) ?[0-5]?\d)$/i, '$1s'],
];

/** Rewrites how people say when to remind them, such as "an hour", "daily" or "1h30", for `parseDuration`. */
export function plainDuration(text: string): string {
  const words = String(text).trim().replace(/\s+/g, ' ');
  return SPOKEN.reduce((plain, [spoken, written]) => plain.replace(spoken, written), words);
}
