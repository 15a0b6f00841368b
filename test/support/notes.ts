import { randomBytes } from 'node:crypto';

export const titlesOf = (name, count) => Array.from({ length: count }, (_, n) => `${name} fault ${n + 1}`);

/** Markdown with one finding under each title. */
export const notesOf = (titles) =>
  titles.map((title) => `## ${title}\n\nWhat went wrong with ${title}.\n`).join('\n');

/** One pixel. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

/** A valid PNG, with a tail that makes its bytes unlike any other's. */
export const screenshot = () => Buffer.concat([PNG, randomBytes(32)]);
