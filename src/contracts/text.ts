// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\p{Cc}]*(?:\x07|\x1b\\))/gu;
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Removes terminal escape sequences, control characters and bidirectional overrides. Line breaks and tabs are kept. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(UNSAFE, '');
}

/** Collapses text to one line without control characters, for titles and table cells. */
export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ')).trim();
}

/** Truncates text to at most `length` UTF-16 units, ending in `…`. It never splits a surrogate pair. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text
    .slice(0, length - 1)
    .replace(/[\ud800-\udbff]$/, '')
    .trimEnd()}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Escapes text so that Markdown shows it literally, on one line. */
export function literal(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>&|~#!]/g, '\\$&');
}

/** Formats text as inline code in Markdown, whatever backticks it holds. A control character is shown as its escape. */
export function codeSpan(text: string): string {
  const shown = printable(text.replace(/\p{Cc}/gu, (character) => JSON.stringify(character).slice(1, -1)));
  const ticks = '`'.repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return ticks.length > 1 ? `${ticks} ${shown} ${ticks}` : `\`${shown}\``;
}

/** Quotes a string as one argument for a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Escapes `&`, `<` and `>`, for XML and for the markup that Slack and desktop notifications use. */
export function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Removes empty and repeated names. Case is ignored, as trackers ignore it in labels and logins. */
export function distinct(names: (string | undefined)[]): string[] {
  const byKey = new Map<string, string>();
  for (const name of names.map((written) => oneLine(written ?? ''))) {
    if (name && !byKey.has(name.toLowerCase())) byKey.set(name.toLowerCase(), name);
  }
  return [...byKey.values()];
}

/** Formats milliseconds since 1970 as a UTC time in whole seconds, such as `2030-03-04T09:00:00Z`. */
export const formatUtcTime = (time: number): string => `${new Date(time).toISOString().slice(0, 19)}Z`;
