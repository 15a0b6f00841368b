/**
 * Parses prose into a tree of parts, such as sections and list items. It does not decide which of them are findings.
 */

import { countBy } from '../../contracts/collections.ts';
import { nestBlocks } from './blocks.ts';
import { type Lines, trimmed, uncoloured } from './lines.ts';
import { adopt, newPart, type Part } from './part.ts';
import { tokenize } from './tokens.ts';
import { isPartName } from './words.ts';

/** Parses the lines from `from` on. If one heading covers the whole document, it becomes the root's title (`words`). */
export function parseOutline(coloured: Lines, from: number): Part {
  const lines = uncoloured(coloured);
  const [start, end] = trimmed(lines, from, lines.all.length);
  const tokens = tokenize(lines, start);
  const headings = tokens.filter(({ kind }) => kind === 'heading');
  const root = newPart('document', start, '', 0);
  [root.next, root.to] = [start, end];
  const [title] = headings;
  if (title && title === tokens[0] && !title.number && isOverAll(title, headings)) {
    // If code or a comment comes before the title, both stay in the root's text.
    [root.words, root.level, root.next] = [
      title.words,
      title.level,
      title.from === start ? title.next : start,
    ];
    tokens.shift();
    headings.shift();
  }

  const depths = measureDepths(headings);
  const open = [root];
  let body: Part[] = [];
  const closeBody = (to: number): void => {
    const section = open.at(-1) ?? root;
    for (const block of nestBlocks(lines, body, to)) adopt(section, block);
    body = [];
  };
  for (const token of tokens) {
    if (token.kind !== 'heading') {
      body.push(token);
      continue;
    }
    closeBody(token.from);
    while ((depths.get(open.at(-1) ?? root) ?? 0) >= (depths.get(token) ?? 1))
      (open.pop() as Part).to = token.from;
    token.to = end;
    adopt(open.at(-1) ?? root, token);
    open.push(token);
  }
  closeBody(end);
  return root;
}

/**
 * Returns true if the heading `title` is the title of the whole document. Every other heading must be deeper, or must
 * name a section of a bug report, such as "Steps".
 */
function isOverAll(title: Part, headings: Part[]): boolean {
  const peers = headings.filter((heading) => heading !== title && heading.level <= title.level);
  return !isPartName(title.words) && peers.every(({ words }) => isPartName(words));
}

/**
 * Returns each heading's depth, which is normally its level. A repeated heading such as "Steps" is nested under the
 * finding before it, even at the same level.
 */
function measureDepths(headings: Part[]): Map<Part, number> {
  const uses = countBy(headings, ({ level, words }) => level + words);
  const depths = new Map<Part, number>();
  let owner: Part | undefined;
  for (const heading of headings) {
    const { level, words, number } = heading;
    const isPart = !number && uses.size < headings.length && isPartName(words);
    const belongs = isPart && owner?.level === level && (uses.get(level + words) ?? 0) > 1;
    depths.set(heading, belongs ? level + 0.5 : level);
    if (!isPart || level < (owner?.level ?? 0)) owner = isPart ? undefined : heading;
  }
  return depths;
}
