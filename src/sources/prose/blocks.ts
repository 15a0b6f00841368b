/**
 * Builds the tree for the text between two headings: lists, tables, and lines that people use in place of headings.
 * The input is a flat list of tokens, one for each paragraph or structural line, such as a list item. A block is a
 * token together with everything that is nested under it.
 */

import { countBy } from '../../contracts/collections.ts';
import { isBlank, isRule, type Lines, measureIndent, trimmed } from './lines.ts';
import { numberedSections } from './numbered-sections.ts';
import { adopt, newPart, type Part } from './part.ts';
import { BIT, findHints, isNameFor, isPartName } from './words.ts';

/** List items that are nested deeper than this are treated as plain text. */
const MAX_DEPTH = 8;

/** Ranks work like heading levels. A block contains what follows it, until a block with an equal or lower rank. */
const RANK = { group: 1, numbered: 2, subgroup: 3, title: 4, label: 5, lead: 6, leaf: 7 };

const SECTION = BIT.summary | BIT.severity | BIT.findings | BIT.praise | BIT.plan | BIT.action | BIT.advice;

/**
 * The two numbers that decide how a block nests. A block is "open" while later blocks can still be nested under it. A
 * new block ends all open blocks with a rank of `closes` or higher. `holds` is the new block's own rank while it is
 * open.
 */
interface Rank {
  closes: number;
  holds: number;
}

/** Nests the tokens of a range of lines, which ends at the line `to`. */
export function nestBlocks(lines: Lines, tokens: Part[], to: number, depth = 0): Part[] {
  if (tokens.length === 0) return tokens;
  for (const section of numberedSections(lines, tokens)) section.kind = 'signpost';
  const blocks = withItemsNested(lines, tokens, to, depth);
  const ranks = rankBlocks(lines, blocks);
  const body = newPart('document', 0, '', 0);
  const open: { block: Part; rank: number }[] = [];
  blocks.forEach((block, at) => {
    const { closes, holds } = ranks[at] as Rank;
    const isApart = isBlank(lines.all[block.from - 1]);
    const isEndedBy = ({ block: above, rank }: (typeof open)[number]): boolean =>
      rank >= closes ||
      (followsRule(lines, block) && closes > RANK.title && !isPartName(block.name ?? block.words)) ||
      // A blank line ends a field such as "Severity: high". It also ends a label such as "Steps:", if the list under
      // that label is over.
      (isApart && rank === RANK.lead && above.kind === 'field') ||
      (isApart && rank === RANK.label && block.kind !== 'item' && above.children.at(-1)?.kind === 'list');
    for (let last = open.at(-1); last && isEndedBy(last); last = open.at(-1)) {
      last.block.to = block.from;
      open.pop();
    }
    place(block, open.at(-1)?.block ?? body);
    if (block.kind === 'table') addRows(lines, block);
    if (block.kind === 'paragraph' && holds === RANK.leaf) addLines(lines, block);
    // A code block has no token, so the block above it is extended to cover it.
    if (block.kind !== 'item' && block.kind !== 'table')
      block.to = holds < RANK.leaf ? to : (blocks[at + 1]?.from ?? to);
    if (holds < RANK.leaf) open.push({ block, rank: holds });
  });
  return body.children;
}

function place(block: Part, parent: Part): void {
  if (block.kind !== 'item') {
    adopt(parent, block);
    return;
  }
  let list = parent.children.at(-1);
  if (list?.kind !== 'list' || Boolean(list.children[0]?.number) !== Boolean(block.number)) {
    list = newPart('list', block.from, '', block.level);
    adopt(parent, list);
  }
  adopt(list, block);
  list.to = block.to;
}

/** Moves the tokens inside each list item under that item, and returns the remaining top-level tokens. */
function withItemsNested(lines: Lines, tokens: Part[], to: number, depth: number): Part[] {
  const blocks: Part[] = [];
  for (let at = 0; at < tokens.length; ) {
    const block = tokens[at] as Part;
    blocks.push(block);
    const first = ++at;
    if (block.kind !== 'item') continue;
    for (;;) {
      const token = tokens[at];
      block.to = afterCode(lines, block, token?.from ?? to);
      if (!token || !continues(lines, block, token)) break;
      block.to = token.to;
      at++;
    }
    if (at > first && depth < MAX_DEPTH)
      for (const child of nestBlocks(lines, tokens.slice(first, at), block.to, depth + 1))
        adopt(block, child);
  }
  return blocks;
}

/**
 * Returns true if `token` belongs to the list item. For example, it does if it is indented, if it is a picture, or if
 * it is a field directly below the item.
 */
function continues(lines: Lines, item: Part, token: Part): boolean {
  if (
    trimmed(lines, item.to, token.from)[0] < token.from ||
    (token.level <= item.level && followsRule(lines, token))
  )
    return false;
  if (token.level > item.level + (token.kind === 'item' ? 1 : 0)) return true;
  // People often put bullets under a numbered item without indenting them.
  if (token.kind === 'item')
    return Boolean(item.number) && !token.number && token.from === item.to && !token.task;
  if (/^(?:!\[|\[Image:|<img)/i.test(token.words)) return true;
  const endsList = findHints(token.name ?? '') & (BIT.action | BIT.steps);
  return (
    token.from === item.to &&
    (token.kind === 'paragraph' || token.kind === 'lead' || (token.kind === 'field' && !endsList))
  );
}

/** Returns the item's end line, extended over the code blocks that follow it before `limit`. */
function afterCode({ all, literal }: Lines, item: Part, limit: number): number {
  let end = item.to;
  for (let at = end; at < limit; at++) {
    const line = all[at] ?? '';
    if (isBlank(line)) continue;
    const isOwn =
      measureIndent(line) > item.level || ((!item.task || literal[end - 1]) && !line.startsWith('<!--'));
    if (!literal[at] || !isOwn) break;
    end = at + 1;
  }
  return end;
}

function rankBlocks(lines: Lines, blocks: Part[]): Rank[] {
  const nameOf = (block: Part): string => block.name ?? block.words.slice(0, 80);
  const uses = countBy(blocks, (block) => block.kind !== 'item' && nameOf(block));
  const repeats = (block: Part): boolean => (uses.get(nameOf(block)) ?? 0) > 1;
  const firstNumber = blocks.find(({ kind }) => kind === 'signpost');
  const record = recordOpener(blocks, repeats);
  const afterRules = blocks.filter((block, at) => at > 0 && followsRule(lines, block));
  const isRuled = afterRules.length > 0 && !afterRules.some(repeats);

  const ranks = blocks.map((block, at) => {
    const { kind, number } = block;
    if (kind === 'signpost')
      return numberStyle(number) === numberStyle(firstNumber?.number) ? RANK.numbered : RANK.title;
    if (kind === 'field') return block.name === record ? RANK.title : RANK.lead;
    if (kind === 'bold') return repeats(block) ? RANK.label : RANK.title;
    if (kind === 'lead') return RANK.lead;
    if (kind !== 'label' && kind !== 'paragraph') return RANK.leaf;
    if (isRuled && (at === 0 || followsRule(lines, block)) && !isPartName(block.words)) return RANK.title;
    return kind === 'label' ? RANK.label : RANK.leaf;
  });
  // If a label such as "Backend:" is right above blocks with titles, it becomes their parent. A label that names a
  // section, such as "Summary" or "Minor", also ends the previous block.
  return ranks.map((rank, at) => {
    const [above, block, below] = [blocks[at - 1], blocks[at] as Part, blocks[at + 1]];
    const plain = { closes: rank, holds: rank };
    if ((block.kind !== 'label' && block.kind !== 'bold') || isPartName(block.words)) return plain;
    const isValue = above?.kind === 'label' && isPartName(above.words) && !/[:：]\**$/.test(block.words);
    if (isValue) return { closes: RANK.leaf, holds: RANK.leaf };
    const rankBelow =
      below?.from === trimmed(lines, block.next, lines.all.length)[0] ? ranks[at + 1] : undefined;
    const holds =
      rankBelow === RANK.numbered
        ? RANK.group
        : rankBelow === RANK.title && !repeats(block)
          ? RANK.subgroup
          : rank;
    const hints = block.words.length < 40 && !repeats(block) ? findHints(block.words) : 0;
    const startsSection = block.kind === 'label' ? hints & SECTION : isNameFor(SECTION, block.words);
    return { closes: startsSection && !repeats(block) ? RANK.group : holds, holds };
  });
}

/**
 * Some texts repeat the same fields for each finding. Returns the name of the field that comes first each time, such
 * as "Title", or undefined if there is none.
 */
function recordOpener(blocks: Part[], repeats: (block: Part) => boolean): string | undefined {
  const first = blocks.find(
    (block) =>
      block.kind === 'signpost' || block.kind === 'bold' || (block.kind === 'field' && repeats(block)),
  );
  return first?.kind === 'field' &&
    (first === blocks[0] ||
      !isPartName(first.name ?? '') ||
      /^(?:bug|issue|problem)$/i.test(first.name ?? ''))
    ? first.name
    : undefined;
}

function numberStyle(number = ''): string {
  return number
    .replace(/\p{L}[\p{L}\d]*/gu, 'A')
    .replace(/\d+/g, '0')
    .replace(/[^A0.]|\.$/g, '')
    .replace(/^A.*/, 'A');
}

function followsRule({ all, literal }: Lines, { from }: Part): boolean {
  let at = from - 1;
  while (at >= 0 && isBlank(all[at])) at--;
  return (
    at >= 0 &&
    !literal[at] &&
    isRule(all[at] ?? '') &&
    (at === 0 || isBlank(all[at - 1]) || /^---\s*$/.test(all[at] ?? ''))
  );
}

function addRows({ all }: Lines, table: Part): void {
  for (let at = table.next; at < table.to; at++)
    if (/[^\s|]/.test(all[at] ?? '')) adopt(table, newPart('row', at, all[at]?.trim() ?? '', 0));
}

/** Adds a child for each line of a paragraph, because some lists have no bullets. */
function addLines({ all }: Lines, paragraph: Part): void {
  if (
    paragraph.to - paragraph.from < 2 ||
    paragraph.to - paragraph.from > 200 ||
    paragraph.words.startsWith('>')
  )
    return;
  const entries: Part[] = [];
  for (let at = paragraph.from; at < paragraph.to; at++) {
    const [above = '', line = ''] = [all[at - 1], all[at]];
    const last = entries.at(-1);
    const wraps = above.length > 60 && above.length < 125 && !/[.!?。]\s*$/.test(above);
    if (last && (wraps || measureIndent(line) > last.level)) last.to++;
    else entries.push(newPart('line', at, line.trim(), measureIndent(line)));
  }
  if (entries.length > 1) for (const entry of entries) adopt(paragraph, entry);
}
