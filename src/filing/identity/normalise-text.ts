/**
 * Normalises texts so that small differences do not count when they are compared. Trackers store digests of the
 * results, so these functions must never change.
 */

const OPENING = /(?<=^|\s)(?:["'“‘„«([`¿¡]|\*\*){1,4}(?=[\p{L}\p{N}])/gu;
const CLOSING = /(?<=[\p{L}\p{N}%])(?:[.,;:!?…"'”“’»)\]`]|\*\*){1,6}(?=\s|$)/gu;
const DASH = /(?<=\p{L})[-–—](?=\p{L})|(?<=\p{L} )[-–—]{1,2}(?= \p{L})/gu;
/** Matches a span of code, or a word that has a capital letter. */
const CASED = /`[^`]*`|(?<![^\s`])[^\s`\p{Lu}]*\p{Lu}[^\s`]*/gu;
/** Matches code in backticks, and a bare path, identifier or call. */
const CODE = /^`|\w[./\\_]\w|\p{Ll}\p{Lu}|\w\(\)/u;

export const collapseSpace = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ').trim();

/** Lowers the case of ordinary words. Code keeps its case, because `Config.ts` and `config.ts` are two files. */
const foldCase = (text: string): string =>
  text.replace(CASED, (word) => (CODE.test(word) ? word : word.toLowerCase()));

/** Removes sentence punctuation. Punctuation that may be the subject of the text, as in `a != b` or `';'`, is kept. */
export function removePunctuation(text: string): string {
  const words = text
    .replace(/(?<=\p{L})['’](?=\p{L})/gu, '')
    .replace(OPENING, '')
    .replace(CLOSING, '');
  return collapseSpace(
    collapseSpace(words)
      .replace(DASH, ' ')
      .replace(/[。、，！？：；]/g, ''),
  );
}

/**
 * Normalises a text. Two texts give the same result if they differ only in white space, punctuation and the case of
 * ordinary words.
 */
export const normaliseText = (text: string): string => removePunctuation(foldCase(text));
