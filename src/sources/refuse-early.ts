/** Converting a very long docx or page takes minutes, so its beginning is read first, and may be over the limits alone. */
import { OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import { readProse } from './prose/read-prose.ts';
import type { ReadOptions, Source } from './reading.ts';

const FIRST_CHARACTERS = 500_000;
/** The next look goes this far past the place where the limit is expected. */
const MARGIN = 1.1;

/** `markdownUpTo` converts that many of the source's `characters`. A source within the limits costs one short look. */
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
      // A beginning may be empty, or lack the headings that were asked for.
      if (!(error instanceof OncelyError) || error.code === 'too_large') throw error;
    }
    upTo *= Math.max((MARGIN * LIMITS.findings) / Math.max(found, 1), 1.5);
  }
}
