/**
 * Decides whether a table row with a short ID, such as `F-1`, is an edited version of the row that was filed earlier
 * under that ID.
 */

import { countBy } from '../../contracts/collections.ts';
import type { Finding } from '../../contracts/issue-run.ts';
import type { Snapshot } from '../../contracts/issue-state.ts';
import { footerAt } from '../../trackers/text/body.ts';
import { COMPARED_LENGTH } from './text-index.ts';
import { extractTerms, shareOfTerms } from './words.ts';

type Row = Pick<Finding, 'title' | 'text'>;

/**
 * Matches a field such as `**Owner:** Sam`. Comparisons ignore field names and short values, because unrelated rows
 * often share them.
 */
const FIELD = /^\*\*[^*\n]+:\*\*(?:(?: \S+){1,4}$)?/gm;
/** A text needs this many meaningful words to identify a problem. "See the screenshot", for example, is too short. */
const FEWEST_TERMS = 4;

const describe = (text: string): string => text.slice(0, COMPARED_LENGTH).replace(FIELD, '').trim();

/**
 * Returns a function that tests whether one of `rows` is an edited version of an issue. Pass `isRevision` to that
 * function if other rows of the same table were filed before. A weaker resemblance is then enough.
 */
export function resemblanceTest(rows: Row[]): (row: Row, issue: Snapshot, isRevision: boolean) => boolean {
  const uses = countBy(rows, ({ text }) => describe(text));

  return (row, issue, isRevision) => {
    const [title, filedTitle] = [extractTerms(row.title), extractTerms(issue.title)];
    const ofTitles = shareOfTerms(title, filedTitle);
    // A text that several rows share is a template, so it is ignored.
    const text = extractTerms(uses.get(describe(row.text)) === 1 ? describe(row.text) : '');
    const filedText = extractTerms(describe(issue.body.slice(0, footerAt(issue.body))));
    const ofTexts =
      Math.min(text.size, filedText.size) < FEWEST_TERMS ? undefined : shareOfTerms(text, filedText);

    if (ofTexts !== undefined && ofTexts >= 0.6) return true;
    const [shorter, longer] = title.size < filedTitle.size ? [title, filedTitle] : [filedTitle, title];
    const addsDetail = shorter.size > 1 && [...shorter].every((term) => longer.has(term));
    if (addsDetail) return true;
    if (isRevision) return ofTitles >= 0.5;
    return ofTexts === undefined ? ofTitles >= 0.7 : ofTitles >= 0.5 && ofTexts >= 0.25;
  };
}
