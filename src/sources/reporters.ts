/**
 * Writes and reads the line that says which test or scanner reported a finding. Every release of oncely has written
 * this line into such issues, and `--sync` relies on it.
 */
import { oneLine } from '../contracts/text.ts';

export type Reporter = { test: string } | { scanner: string };

const REPORTER_LINE = /^\*\*(?:Test:\*\* `(.*)`|Rule:\*\* `.*`(?: \((.*)\))?)\s*$/m;

export const codeSpan = (text: string): string => `\`${oneLine(text).replaceAll('`', "'")}\``;

export const testLine = (name: string): string => `**Test:** ${codeSpan(name)}`;

export function scannerLine(rule = 'unnamed', scanner?: string): string {
  return `**Rule:** \`${rule}\`${scanner ? ` (${scanner})` : ''}`;
}

/** Returns the test or scanner that the text of a finding or an issue names, or undefined if it has no such line. */
export function readReporter(text: string): Reporter | undefined {
  const line = REPORTER_LINE.exec(text);
  if (!line) return undefined;
  const [, test, scanner = ''] = line;
  return test === undefined ? { scanner } : { test };
}
