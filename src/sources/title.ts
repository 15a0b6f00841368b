import { oneLine, shorten } from '../contracts/text.ts';
import type { Source } from './reading.ts';

const LONG = 160;
/** Most titles have no markup, and one test spares them several replacements. */
const IS_PLAIN = /^(?=.{1,160}$)[a-z\d]+(?:[ ,.'-][a-z\d]+)*\.?$/i;

/** A line of Markdown without its pictures, link targets and emphasis. Code spans stay, as trackers show them. */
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

/** A title from a line of Markdown: all of it, or the first sentence of a long one. Empty if it has no words. */
export function titleOf(markdown: string): string {
  const words = plainWords(markdown).replace(/ ?[:：]$/, '');
  if (!/[\p{L}\p{N}]/u.test(words)) return '';
  if (words.length <= LONG) return words;
  return shorten(/^.{20,}?(?:(?<!\b(?:e\.g|i\.e|vs|etc))[.!?](?= )|。)/.exec(words)?.[0] ?? words, LONG);
}

export function fallbackTitle({ name }: Source): string {
  return oneLine(name?.replace(/(?<=.)\.\w+$/, '') ?? '') || 'Untitled';
}
