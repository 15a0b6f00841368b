/**
 * Removes line numbers and the versions of vulnerable packages from a text, because these change while the problem
 * stays the same. Trackers store digests of the result, so these patterns must never change.
 */

/** Matches the end of a file name. It does not match a host name, because a number after a host is a port. */
const FILE = String.raw`(?:[\w-]\.(?!(?:com|org|net|io|dev|app|test|example|local|internal|lan)\b)[a-z]\w{0,9}|[a-z]file)`;
const NUMBERS = String.raw`\d{1,7}(?:(?:[-–:]|, ?| - )L?\d{1,7}){0,9}\b(?!\.\d)`;
/**
 * Matches a line reference such as `a.ts:4`, `a.ts#L4`, `a.ts(4,2)`, `at line 4` or `Line: 4`. Group 1 is the text
 * before the numbers, and group 2 is the numbers.
 */
const LINE_REFERENCE = new RegExp(
  [
    String.raw`(${FILE}[\`*]{0,2}(?::~?|\((?=\d+,)|[#:, (]{1,2}(?:L|lines? ~?))`,
    // A single digit counts only after a word such as "at", because "address line 2" is not a line reference.
    String.raw`(?:(?<!\w ?)|\b(?:at|on|in|around|near|after|from) )lines? ~?|\blines? ~?(?=\d\d)`,
    String.raw`\blines?\*{0,2}:\*{0,2} )(${NUMBERS})`,
  ].join('|'),
  'gi',
);
const NAMES_A_FILE = new RegExp(String.raw`${FILE}\b`, 'i');

const ABOUT_A_PACKAGE =
  /\b(?:CVE|RUSTSEC|PYSEC|OSV|GO|D[LS]A|USN|RHSA|ALAS\d?|TEMP)-\d{4}|\b(?:GHSA|SNYK)-\w+-|installed version|(?:vulnerable|outdated) (?:version|package|dependency)/i;
const VERSION = new RegExp(
  [
    String.raw`(?<=version\*{0,2}:\*{0,2})[^\n]*|(?<=version |@)v?\d[\w.:+~-]*`,
    // Four dotted numbers are taken for an IP address, unless the text calls them a version.
    String.raw`(?<![\w.:])(?!\d+(?:\.\d+){3}(?![\w+~-]|\.\w))v?\d+(?:[.:]\d+)+[\w.+~-]*`,
    // Severity words are removed too, because a scanner may change the severity of an advisory.
    String.raw`\b(?:critical|high|medium|moderate|low|unknown)\b`,
  ].join('|'),
  'gi',
);

export function removeDrift(text: string): string {
  const withoutLines = text.replace(LINE_REFERENCE, '$1');
  return ABOUT_A_PACKAGE.test(text) ? withoutLines.replace(VERSION, '') : withoutLines;
}

/**
 * Returns true if the text names a file or a package. A text that does not, such as "Typo on line 3", could be about
 * anything.
 */
export const namesItsSubject = (text: string): boolean =>
  NAMES_A_FILE.test(text) || ABOUT_A_PACKAGE.test(text);

/**
 * Returns the text `filed` with its line numbers updated from the text `now`. For example, `a.ts:4` may become
 * `a.ts:9`. Nothing is updated if the line references differ in more than their numbers, as `a.ts:4` and `at line 9`
 * do.
 */
export function updateLines(filed: string, now: string): string {
  const [before, after] = [[...filed.matchAll(LINE_REFERENCE)], [...now.matchAll(LINE_REFERENCE)]];
  const announcements = (references: RegExpMatchArray[]): string =>
    references.map(([, words]) => words).join();
  if (announcements(before) !== announcements(after)) return filed;
  return filed.replace(LINE_REFERENCE, () => after.shift()?.[0] ?? '');
}
