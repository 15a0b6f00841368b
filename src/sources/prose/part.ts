/**
 * The kinds of part in a document's outline. The less obvious ones are:
 * - `signpost`: a numbered line that is neither a heading nor a list item, as "Finding 3: …" or "**3. …**";
 * - `bold`: a line that is all bold;
 * - `label`: a name alone on its line, as "Steps:";
 * - `field`: a name and its value, as "Severity: high";
 * - `lead`: a paragraph that opens with bold words;
 * - `line`: one line of a paragraph that may be a list without bullets.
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

/** A node in a document's outline, such as a section or a list item. Line numbers count from 0. */
export interface Part {
  kind: Kind;
  from: number;
  /** The first line after the part's opening line, and after its underline if it has one. */
  next: number;
  /** The first line after the part. */
  to: number;
  /** The opening line without its bullet or number. For a field, this is the value. */
  words: string;
  /** For a heading, its level. For any other part, its indentation. */
  level: number;
  /** The part's number as written, such as `3.`, `Finding 3:` or `SEC-03:`. */
  number: string | undefined;
  /** The name of a field, or of the field that a list item starts with. */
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

/** Returns true for a list or a table. These have no words of their own, and are never a single finding. */
export function isContainer({ kind }: Part): boolean {
  return kind === 'list' || kind === 'table';
}

/** Returns the part and all of its descendants, in text order. */
export function listParts(root: Part): Part[] {
  const all: Part[] = [];
  const visit = (part: Part): void => {
    all.push(part);
    part.children.forEach(visit);
  };
  visit(root);
  return all;
}

/** Returns the parts that contain this one, innermost first. */
export function listAncestors(part: Part): Part[] {
  const ancestors: Part[] = [];
  for (let above = part.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

/** Returns true if the part's opening line is a title for the text below it. */
export function isHeaded({ kind }: Part): boolean {
  return kind === 'heading' || kind === 'signpost' || kind === 'bold';
}
