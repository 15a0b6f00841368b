import { oneLine, shorten } from '../contracts/text.ts';
import type { Source } from './reading.ts';

const LONG = 160;
/** Matches a title without markup. Most titles have none, so this saves several replacements. */
const IS_PLAIN = /^(?=.{1,160}$)[a-z\d]+(?:[ ,.'-][a-z\d]+)*\.?$/i;

/**
 * Removes pictures, link targets and emphasis from a line of Markdown. Code spans are kept, because trackers render
 * them in titles.
 */
export function plainWords(markdown: string): string {
  if (IS_PLAIN.test(markdown)) return markdown;
  return oneLine(
    markdown
      .slice(0, 2000)
      .replace(
        /(`[^`]*`)|!\[[^[\]]*\](?:\([^)]*\)?|\[[^[\]]*\])|\[Image(?:: [^\]]*| #\d+)\]|<img\b[^>]*>?|\*\*|\[([^[\]]+)\]\([^()]*\)|\\([\\*_[\]#.`>+-])/gi,
        (match, code, label, escaped) =>
          /^\[Image: source: (?:<|\.\.\.|[A-Z]+\])/.test(match) ? match : (code ?? label ?? escaped ?? ''),
      )
      .replace(/^\s*([*_]{1,2})(\S[^*_]*)\1\s*$/, '$2'),
  );
}

/**
 * Makes a title from a line of Markdown: the whole line, or the first sentence of a long one. Returns '' if the line
 * has no words.
 */
export function makeTitle(markdown: string): string {
  const words = plainWords(markdown).replace(/ ?[:：]$/, '');
  if (!/[\p{L}\p{N}]/u.test(words)) return '';
  if (words.length <= LONG) return words;
  return shorten(/^.{20,}?(?:(?<!\b(?:e\.g|i\.e|vs|etc))[.!?](?= )|。)/.exec(words)?.[0] ?? words, LONG);
}

export function fallbackTitle({ name }: Source): string {
  return oneLine(name?.replace(/(?<=.)\.\w+$/, '') ?? '') || 'Untitled';
}
