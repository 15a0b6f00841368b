/**
 * Finds flaws in a document's text, such as an incomplete title or a code block that is never closed. The user is
 * asked to check them, even if oncely is sure where each finding starts and ends.
 */

import { digest } from '../../contracts/digest.ts';
import { shorten } from '../../contracts/text.ts';
import type { ProseContext, ReadDoubt, ReadFinding, ReadOptions } from '../reading.ts';
import { digestPartText } from './corrections.ts';
import { DOUBTS_NAMED, describeFlags } from './doubts.ts';
import { findFaultOfTitle } from './fragments.ts';
import { lineRange, trimmed } from './lines.ts';
import type { Part } from './part.ts';

export interface Flaw {
  doubt: ReadDoubt;
  /** The key under which a person's approval of the flawed text is saved. It changes if the text changes. */
  anchor: string;
  /** The finding that has the flaw. Undefined if the flaw is outside every finding. */
  finding: ReadFinding | undefined;
}

type Setting = Pick<ProseContext, 'lines' | 'placeOf'> & Pick<ReadOptions, 'qualifier'>;

/** Each of `findings` must have been made from the part at the same index in `parts`. */
export function findFlawedTitles(
  parts: Part[],
  findings: ReadFinding[],
  { lines, placeOf, qualifier }: Setting,
): Flaw[] {
  return findings.flatMap((finding, at) => {
    const part = parts[at] as Part;
    const fault = findFaultOfTitle(finding.title, part, lines);
    if (!fault) return [];
    const { flags, correction } = describeFlags(
      'leaveOut',
      [lineRange(lines, part.from, part.to)],
      qualifier,
    );
    const message = `The title "${shorten(finding.title, 60)}" ${fault}. Reword it, or approve it in the review.`;
    const place = placeOf(...trimmed(lines, part.from, part.to));
    const doubt = part.parent
      ? { place, message: `${message} To leave it out, use ${flags}.`, correction }
      : { place, message };
    return { doubt, anchor: digestPartText(lines, part), finding };
  });
}

export function findUnclosedBlocks(
  parts: Part[],
  findings: ReadFinding[],
  { lines, placeOf }: Setting,
): Flaw[] {
  let holder = 0;
  return lines.unclosed.map(({ from, to }) => {
    while ((parts[holder]?.to ?? to) <= from) holder++;
    const place = placeOf(from, from + 1);
    const opener = shorten(lines.all[from]?.slice(0, 100).trim() ?? '', 20);
    const end = trimmed(lines, from, to)[1];
    const message = `The block that "${opener}" opens at ${place} is never closed, so it was taken to end with ${placeOf(end - 1, end)}. Add its closing line, or approve this reading in the review.`;
    return {
      doubt: { place, message },
      anchor: digest('unclosed', lines.all.slice(from, end)),
      finding: (parts[holder]?.from ?? to) <= from ? findings[holder] : undefined,
    };
  });
}

export function listDoubts(flaws: Flaw[]): ReadDoubt[] {
  const doubts = flaws.slice(0, DOUBTS_NAMED).map(({ doubt }) => doubt);
  const more = flaws.length - doubts.length;
  const message = `There are more doubts about titles or unclosed blocks, ${more} in all. They are shown once these are resolved.`;
  return more > 0 ? [...doubts, { place: 'elsewhere', message }] : doubts;
}
