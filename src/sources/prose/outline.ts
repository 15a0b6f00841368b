/** Parses running text into one tree of parts. Which of them are findings is decided elsewhere. */
import { blocksOf } from './blocks.ts';
import { type Lines, trimmed, uncoloured } from './lines.ts';
import { adopt, newPart, type Part } from './part.ts';
import { tokensOf } from './tokens.ts';
import { isPartName } from './words.ts';

/** The root has the words of the heading that is over everything, if there is one. */
export function outlineOf(coloured: Lines, from: number): Part {
  const lines = uncoloured(coloured);
  const [start, end] = trimmed(lines, from, lines.all.length);
  const tokens = tokensOf(lines, start);
  const headings = tokens.filter(({ kind }) => kind === 'heading');
  const root = newPart('document', start, '', 0);
  [root.next, root.to] = [start, end];
  const [title] = headings;
  if (title && title === tokens[0] && !title.number && isOverAll(title, headings)) {
    // Code or a comment above the title stays in the text, and the title with it.
    [root.words, root.level, root.next] = [
      title.words,
      title.level,
      title.from === start ? title.next : start,
    ];
    tokens.shift();
    headings.shift();
  }

  const depths = depthsOf(headings);
  const open = [root];
  let body: Part[] = [];
  const closeBody = (to: number): void => {
    const section = open.at(-1) ?? root;
    for (const block of blocksOf(lines, body, to)) adopt(section, block);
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

/** A title may have the level of the sections below it, where those are the parts of one report. */
function isOverAll(title: Part, headings: Part[]): boolean {
  const peers = headings.filter((heading) => heading !== title && heading.level <= title.level);
  return !isPartName(title.words) && peers.every(({ words }) => isPartName(words));
}

/** A heading's depth is its level, unless it is a part such as "Steps" that follows each of several findings at their level. */
function depthsOf(headings: Part[]): Map<Part, number> {
  const uses = new Map<string, number>();
  for (const { level, words } of headings) uses.set(level + words, (uses.get(level + words) ?? 0) + 1);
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
