/**
 * Writes and reads the line that says which test or scanner reported a finding. Issues from every release have this
 * line, and `--sync` relies on it.
 */
import { oneLine } from '../contracts/text.ts';

export type Reporter = { test: string } | { scanner: string };

const REPORTER_LINE = /^\*\*(?:Test:\*\* `(.*)`|Rule:\*\* `.*`(?: \((.*)\))?)\s*$/m;

export const codeSpan = (text: string): string => `\`${oneLine(text).replaceAll('`', "'")}\``;

export const testLine = (name: string): string => `**Test:** ${codeSpan(name)}`;

export function scannerLine(rule = 'unnamed', scanner?: string): string {
  return `**Rule:** \`${rule}\`${scanner ? ` (${scanner})` : ''}`;
}

/** Reads from a finding's or an issue's text which test or scanner reported it, if a tool did. */
export function readReporter(text: string): Reporter | undefined {
  const line = REPORTER_LINE.exec(text);
  if (!line) return undefined;
  const [, test, scanner = ''] = line;
  return test === undefined ? { scanner } : { test };
}
