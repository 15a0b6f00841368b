/**
 * - `signpost`: numbered, but neither a heading nor a list item, as "Finding 3: …" or "**3. …**";
 * - `bold`: a line that is all bold;
 * - `label`: a name alone on its line, as "Steps:";
 * - `field`: a name and its value, as "Severity: high";
 * - `lead`: a paragraph that opens with bold words;
 * - `line`: one of the unwrapped lines of a paragraph.
 */
export const KINDS = [
  'document',
  'heading',
  'signpost',
  'bold',
  'label',
  'field',
  'lead',
  'list',
  'item',
  'table',
  'row',
  'paragraph',
  'line',
] as const;

export type Kind = (typeof KINDS)[number];

/** A node of a document's outline. Lines count from 0. */
export interface Part {
  kind: Kind;
  from: number;
  /** The line after its opening line, and after that line's underline. */
  next: number;
  /** The line after its last. */
  to: number;
  /** Its opening line without marker and number. For a field, the value. */
  words: string;
  /** A heading's level, or the indentation of anything else. */
  level: number;
  /** Its number as written, such as `3.`, `Finding 3:` or `SEC-03:`. */
  number: string | undefined;
  /** The name of a field, also of one that an item begins with. */
  name: string | undefined;
  task: 'open' | 'done' | undefined;
  parent: Part | undefined;
  children: Part[];
}

export function newPart(kind: Kind, from: number, words: string, level: number): Part {
  const [next, to, none] = [from + 1, from + 1, undefined];
  return {
    kind,
    from,
    next,
    to,
    words,
    level,
    number: none,
    name: none,
    task: none,
    parent: none,
    children: [],
  };
}

export function adopt(parent: Part, child: Part): void {
  child.parent = parent;
  parent.children.push(child);
}

/** A list or a table has no words of its own, and is never one finding. */
export function isContainer({ kind }: Part): boolean {
  return kind === 'list' || kind === 'table';
}

/** The part and all within it, in the order of the text. */
export function partsOf(root: Part): Part[] {
  const all: Part[] = [];
  const visit = (part: Part): void => {
    all.push(part);
    part.children.forEach(visit);
  };
  visit(root);
  return all;
}

/** The parts around this one, the innermost first. */
export function ancestorsOf(part: Part): Part[] {
  const ancestors: Part[] = [];
  for (let above = part.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

/** Its opening line is a title, with the text below it. */
export function isHeaded({ kind }: Part): boolean {
  return kind === 'heading' || kind === 'signpost' || kind === 'bold';
}
