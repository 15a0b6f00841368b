/**
 * Finds the findings of a regular document by a fixed rule. A document is regular if it is one series of plain
 * sections, one flat list, or one table. Each section, item or row is an "entry", and becomes a finding. All other
 * documents are left to a small neural network ("the model"). A single bug report, a README and meeting minutes can
 * look regular too, and `lookalikes.ts` detects those. There is no minimum number of entries, because a to-do file
 * must be read in the same way as it shrinks.
 */
import { plainWords } from '../title.ts';
import { isDismissal, isFinished, saysAllIsDone } from './finished.ts';
import { isBlank, type Lines } from './lines.ts';
import { findPartNames, isOtherDocument, marksActions, mayBeOneReport, type Run } from './lookalikes.ts';
import { isContainer, isHeaded, listAncestors, listParts, type Part } from './part.ts';
import {
  announcesFindings,
  isSectionName,
  mayNameOneProblem,
  namesCollection,
  namesKind,
} from './regular-words.ts';
import { splitCells } from './tokens.ts';
import type { Verdict } from './verdicts.ts';
import { isPartName } from './words.ts';

/** The largest number of paragraphs and fields that may surround the entries, or be inside one of them. */
const MAX_PARAGRAPHS = 4;
/**
 * A document still counts as regular if less than this share of its entries are unusual, such as a closing "Summary".
 */
const ODD_SHARE = 0.2;
/** The longest paragraph, in characters, that counts as only an introduction or a closing remark. */
const MAX_REMARK = 400;
const REFERENCE_COLUMN = /^(?:option|flag|parameter|argument|variable|default|metric|value)s?$/i;

interface Shape {
  entries: Part[];
  /** The title and the paragraphs around the entries. */
  frame: Part[];
}

/**
 * What the rule decided about each part of the document. `suspect` means that the part looks like a section of a
 * single bug report or of a README. The model decides about such a part, but may not rate it as certainly a finding.
 */
export type Rulings = Map<Part, Verdict | 'suspect'>;

/** What the rule knows of a document besides its text. */
export interface Surroundings {
  /** The file's name. */
  name: string | undefined;
  /** A title from outside the text, such as a mail's subject. */
  title: string | undefined;
}

/**
 * Returns the rule's decisions. Any part that is missing from the result is left to the model. `seemsOneReport` asks
 * the model whether the whole document is one finding.
 */
export function readByRule(
  lines: Lines,
  root: Part,
  given: Surroundings,
  seemsOneReport: () => boolean,
): Rulings {
  const { entries = [], frame = [] } = findRun(root) ?? {};
  const [first] = entries;
  if (!first) return new Map(isOneSection(root) ? [[root, 'finding']] : []);
  const isTooMany = (odd: Part[]): boolean => odd.length >= ODD_SHARE * entries.length;
  const complex = entries.filter((entry) => !isSimple(entry));
  if (isTooMany(complex) || !frame.every((part) => isRemark(lines, part))) return new Map();

  const title = plainWords(given.title ?? root.words);
  const remarks = frame.map((part) => joinOwnLines(lines, part));
  const names = findPartNames(entries);
  const run: Run = { entries, names, title, remarks };
  if (isOtherDocument(run, given.name)) return new Map(entries.map((entry) => [entry, 'suspect']));

  const ending = entries.at(-1)?.from === root.to - 1 ? '' : (lines.all[root.to - 1] ?? '');
  if (
    isTooMany([...new Set([...complex, ...names])]) ||
    marksActions(entries) ||
    [title, ...remarks, ending.slice(0, 300)].some(saysAllIsDone) ||
    mayBeOneReport(run, seemsOneReport)
  )
    return new Map();

  // Only the first paragraph is certainly an introduction. Any other may be a finding, so it is left to the model.
  const opening = frame.find(({ kind }) => kind === 'paragraph');
  const introduction = frame.filter(
    (part) => part.from < first.from && (part === opening || !['paragraph', 'lead'].includes(part.kind)),
  );
  const rulings: Rulings = new Map(introduction.map((part) => [part, 'context']));
  for (const entry of entries) {
    for (const above of listAncestors(entry)) rulings.set(above, 'group');
    if (isFinished(entry)) rulings.set(entry, 'context');
    else if (isHeaded(entry) && names.has(entry)) rulings.set(entry, 'suspect');
    else if (isSimple(entry) && !isTakenBack(lines, entry)) rulings.set(entry, 'finding');
  }
  return rulings;
}

/**
 * Finds the document's series of entries. It also looks inside a label such as "To do:" that contains everything else.
 */
function findRun(holder: Part, frame: Part[] = []): Shape | undefined {
  const blocks = holder.children.filter((block) => !isPlainText(block) || isHeaded(block));
  const around = [...frame, ...holder.children.filter((block) => isPlainText(block) && !isHeaded(block))];
  const [first] = blocks;
  if (!first || around.length > MAX_PARAGRAPHS || blocks.some(({ kind }) => kind !== first.kind))
    return undefined;
  if (first.kind === 'list' || (first.kind === 'table' && blocks.length === 1)) {
    const entries = blocks.flatMap(({ children }) => children);
    return isReferenceTable(first) ? undefined : { entries, frame: around };
  }
  const isSection = first.kind === 'heading' || first.kind === 'signpost';
  const isCaption = first.kind === 'label' || (isSectionName(first.words) && announcesFindings(first.words));
  if (blocks.length === 1 && isCaption) return findRun(first, [...around, first]);
  if (!isSection) return undefined;
  // Some people write the document's title at the level of its sections.
  return isCaption && isPlainText(first) && !first.number && holder.words === ''
    ? { entries: blocks.slice(1), frame: [...around, first] }
    : { entries: blocks, frame: around };
}

function isPlainText(part: Part): boolean {
  return (
    !isContainer(part) &&
    part.children.every(
      (child) => child.kind !== 'heading' && !(isHeaded(child) && child.children[0]) && isPlainText(child),
    )
  );
}

/** Returns true for a table of options or figures, which has no findings. */
function isReferenceTable({ kind, words }: Part): boolean {
  return kind === 'table' && splitCells(words).some((cell) => REFERENCE_COLUMN.test(plainWords(cell)));
}

/**
 * Returns false for an entry with inner structure or a long text, since that may be a group of findings or a chapter.
 */
function isSimple(entry: Part): boolean {
  const paragraphs = listParts(entry).filter((part) => part !== entry && part.kind !== 'line');
  // A comment in a pasted script looks like a heading, and its text may start with a bullet. Such an entry is not
  // simple.
  return isPlainText(entry) && paragraphs.length <= MAX_PARAGRAPHS && !/^[-*#] /.test(entry.words);
}

/** Returns true if the file is one section, whose heading has become the document's title. */
function isOneSection(root: Part): boolean {
  const { level, words, children } = root;
  const isTitle = level > 1 ? !namesCollection(words) : mayNameOneProblem(words);
  const hasNotes = children.some(({ name }) => name !== undefined && (namesKind(name) || !isPartName(name)));
  return isTitle && !isSectionName(words) && isSimple(root) && !hasNotes && !isFinished(root);
}

/**
 * Returns true for a short introduction or closing remark. Returns false for a section such as "Problem", and for a
 * list of tasks without bullets.
 */
function isRemark(lines: Lines, part: Part): boolean {
  if (part.kind !== 'field' && isPartName(part.words) && !announcesFindings(part.words)) return false;
  const bare = part.children.filter(({ kind, words }) => kind === 'line' && !/[.!?:。：]\W*$/.test(words));
  return bare.length < 2 && joinOwnLines(lines, part).length <= MAX_REMARK && !isFinished(part);
}

/**
 * Returns true if the entry has a sentence such as "No action needed." Such an entry is left to the model, and the
 * user is asked to check it.
 */
function isTakenBack({ all, literal }: Lines, { from, next, to }: Part): boolean {
  for (let at = from; at < to; at++) {
    const sentences = literal[at] ? [] : (all[at] ?? '').slice(0, 400).split(/(?<=\D[.!;]) | [-–—|] |\(/);
    if (sentences.slice(at < next ? 1 : 0).some(isDismissal)) return true;
  }
  return false;
}

/** Returns the text of a part above its first list, table or section, joined into one line. */
function joinOwnLines({ all }: Lines, part: Part): string {
  const end = isPlainText(part) ? part.to : (part.children[0]?.from ?? part.to);
  const own = all.slice(part.from, Math.min(end, part.from + MAX_REMARK)).filter((line) => !isBlank(line));
  return plainWords(own.map((line) => line.slice(0, 2 * MAX_REMARK).replace(/^#+ /, '')).join(' '));
}
