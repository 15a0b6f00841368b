/** Makes a finding's text from its opening line and the lines after it. */
import type { Wording } from '../reading.ts';
import { plainWords } from '../title.ts';
import { isBlank, measureIndent } from './lines.ts';

/** `words` is the opening line without its bullet or `#`, and `body` holds the lines after it. */
export function buildWording(title: string, words: string, body: string[], isHeading: boolean): Wording {
  // The opening line is kept in the text, unless the title already contains all of it.
  const standsAlone =
    isHeading || (isBlank(body[0]) && measureIndent(body.find((line) => !isBlank(line)) ?? '') === 0);
  const isSaid =
    standsAlone && body.length > 0 && !/\]\(|\[Image:|</.test(words) && plainWords(words) === title;
  return { title, text: words && !isSaid ? joinText(words, body) : joined(body) };
}

export function joinText(opening: string, body: string[]): string {
  return joined([opening, ...dedented(body)]);
}

function joined(lines: string[]): string {
  const first = lines.findIndex((line) => !isBlank(line));
  return lines.slice(Math.max(0, first)).join('\n').trimEnd();
}

/** Removes the indentation of an item's lines, which Markdown would show as code once the bullet is gone. */
function dedented(lines: string[]): string[] {
  if (!lines.every((line) => isBlank(line) || measureIndent(line) >= 4)) return lines;
  const margin = lines.reduce(
    (least, line) => (isBlank(line) ? least : Math.min(least, line.search(/\S/))),
    99,
  );
  return lines.map((line) => line.slice(margin));
}
