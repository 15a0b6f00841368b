import { printable } from './text.ts';

/** A letter or a mark of a script in which a zero-width joiner or non-joiner changes how a word is written. */
const JOINING_LETTER = String.raw`[[\p{L}\p{M}]--[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Common}\p{DI}]]`;

/** The sequences in which a character that has no shape of its own changes what a person sees. */
const MEANINGFUL = [
  // The flags of England, Scotland and Wales. Any other run of tag characters could spell out a message.
  String.raw`\p{RGI_Emoji_Tag_Sequence}`,
  String.raw`\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?\u200d(?=\p{Extended_Pictographic})`,
  String.raw`\p{Extended_Pictographic}[\ufe0e\ufe0f]|[#*0-9]\ufe0f\u20e3`,
  String.raw`(?!\p{sc=Inherited})${JOINING_LETTER}[\p{M}--\p{DI}]{0,4}[\u200c\u200d]`,
  // One variation selector picks a form of the character before it. The higher selectors could encode ASCII.
  String.raw`\p{sc=Han}[\ufe00-\ufe02\u{e0100}-\u{e011f}]|[\p{sc=Mongolian}--\p{DI}][\u180b-\u180f]`,
].join('|');

const INVISIBLE = new RegExp(String.raw`(${MEANINGFUL})|[\p{DI}\ufff9-\ufffb]`, 'gv');

/**
 * Removes the characters that a person cannot see but a language model reads: control characters, zero-width and
 * bidirectional characters, Unicode tags and stray variation selectors. Emoji and the joiners that scripts such as
 * Persian need are kept.
 */
export function removeInvisibleCharacters(text: string): string {
  return printable(text).replace(INVISIBLE, '$1');
}
