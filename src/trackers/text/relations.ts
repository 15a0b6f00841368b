/** Parses what the text of an issue or a pull request says about other issues, such as "Blocked by #3". */
import { splitOutsideCode } from './body.ts';

const BLOCKED_BY =
  /^[\s>*_-]{0,8}(?:blocked (?:by|on)|depends on)[\s*_:]{1,8}((?:#\d{1,9}\b(?:[\s,&]|and){0,8})+)/i;
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {1,3}#(\d{1,9})\b/gi;
const ISSUE_TASK = /^\s{0,8}[-*+] \[[ x]\] (?:(?:[\w.-]+\/[\w.-]+)?#\d+|https?:\/\/\S+\/issues\/\d+)\b/i;
const TRACKING_LABEL = /^(?:(?:kind|type)\s?[:/]\s?)?(?:epic|meta|umbrella|tracking(?:[ -]issue)?)$/i;
/** Each blocker costs a request, so their number is limited in case a stranger lists thousands. */
const MOST_BLOCKERS = 20;

/** The text of the tracking issue that `--bundle` creates. */
export const TRACKING_TEXT = 'This issue tracks its sub-issues.';

const listProseLines = (body: string): string[] => splitOutsideCode(body).prose.map(({ text }) => text);

/** Returns the issue numbers from lines such as "Blocked by #3" and "Depends on #3, #4". */
export function parseBlockers(body: string): number[] {
  const numbers = listProseLines(body).flatMap((line) => BLOCKED_BY.exec(line)?.[1]?.match(/\d+/g) ?? []);
  return [...new Set(numbers.map(Number))].slice(0, MOST_BLOCKERS);
}

export function closedBy(text: string): number[] {
  return listProseLines(text).flatMap((line) =>
    [...line.matchAll(CLOSES)].map(([, number]) => Number(number)),
  );
}

/**
 * Returns true if the issue exists only to track other issues. The signs are the text that `--bundle` writes, a label
 * such as "epic", or a task list of issues.
 */
export function saysTracking(body: string, labels: string[]): boolean {
  return (
    body.startsWith(TRACKING_TEXT) ||
    labels.some((label) => TRACKING_LABEL.test(label)) ||
    listProseLines(body).some((line) => ISSUE_TASK.test(line))
  );
}
