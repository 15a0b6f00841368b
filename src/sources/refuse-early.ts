/**
 * Converting a very long docx or web page takes minutes. So its beginning is read first, to refuse it early if that
 * alone has too many findings.
 */
import { OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import { readProse } from './prose/read-prose.ts';
import type { ReadOptions, Source } from './reading.ts';

const FIRST_CHARACTERS = 500_000;
/** The next try reads 10% past the point at which the limit is expected to be reached. */
const MARGIN = 1.1;

/**
 * `markdownUpTo` converts the given number of the source's `characters`. For a source within the limits, only one short
 * piece is converted.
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
