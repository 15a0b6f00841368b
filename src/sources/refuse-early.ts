/**
 * Refuses an oversized docx or web page early, because converting all of it would take minutes. Only the beginning is
 * converted at first. If that alone has too many findings, the document (the "source") is refused.
 */
import { OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import { readProse } from './prose/read-prose.ts';
import type { ReadOptions, Source } from './reading.ts';

const FIRST_CHARACTERS = 500_000;
/** The findings so far predict how much text it takes to reach the limit. The next try reads 10% more than that. */
const MARGIN = 1.1;

/**
 * Throws if the beginning of the source already has too many findings. `characters` is the source's length, and
 * `markdownUpTo(n)` converts its first n characters. For a source within the limits, only one short piece is
 * converted.
 */
export async function refuseEarly(
  source: Source,
  { one, level }: ReadOptions,
  characters: number,
  markdownUpTo: (characters: number) => Promise<string> | string,
): Promise<void> {
  for (let upTo = FIRST_CHARACTERS; 2 * upTo < characters; ) {
    let found = 0;
    try {
      found = (await readProse(await markdownUpTo(upTo), source, { one, level })).findings.length;
    } catch (error) {
      // Other errors are ignored, because the beginning may be empty or lack the requested headings.
      if (!(error instanceof OncelyError) || error.code === 'too_large') throw error;
    }
    upTo *= Math.max((MARGIN * LIMITS.findings) / Math.max(found, 1), 1.5);
  }
}
