/** Converts a docx to Markdown one slice at a time, because parsing a long document at once would take gigabytes. */
import mammoth from 'mammoth';
import { getOrCreate } from '../contracts/collections.ts';
import { describeOmission } from './docx-omissions.ts';
import { type Slice, sliceDocument } from './docx-slices.ts';
import { htmlToMarkdown } from './html-to-markdown.ts';

type Parts = Record<string, Uint8Array>;
type Options = NonNullable<Parameters<typeof mammoth.convertToHtml>[1]>;

/** A node in the parser's tree of a document. */
interface Element {
  type: string;
  children?: Element[];
  /** The characters of a text node. */
  value?: string;
  /** Set if the node is a list item. */
  numbering?: unknown;
}

export interface Converted {
  markdown: string;
  /** Sentences that say what was left out. */
  omissions: string[];
}

const SLICE_CHARACTERS = 500_000;
const NOTE_PARTS = /^word\/(?:footnotes|endnotes|comments)\.xml$/;
const NOTE_REFERENCE = /:(?:footnote|endnote|comment)Reference\b/;

export const decodePart = (part: Uint8Array | undefined): string => new TextDecoder().decode(part);

/**
 * Returns a function that converts the document to Markdown, up to a given offset. Each call continues where the
 * previous one stopped, and returns all the Markdown so far. A call never stops inside a list or a table. Nor does it
 * stop after the first footnote, because footnotes are numbered across the whole document. `body` is the XML of the
 * archive's file `main`. `strip` may remove hidden content from that XML first.
 */
export function createConverter(
  parts: Parts,
  main: string,
  body: string,
  options: Options,
  strip: (xml: string) => string,
): (upTo: number) => Promise<Converted> {
  // The styles are parsed again for each slice, so a document with many styles gets larger slices.
  const slices = sliceDocument(
    body,
    Math.max(SLICE_CHARACTERS, 12 * (parts['word/styles.xml']?.length ?? 0)),
  );
  const omissions = new Set<string>();
  const pieces: string[] = [];
  const waiting: Element[] = [];
  const stripped = new Map<string, string>();
  const readPart = (name: string): string =>
    getOrCreate(stripped, name, () => strip(decodePart(parts[name])));
  let hasNotes = false;
  let parsed = 0;
  let rest = '';

  return async (upTo) => {
    while (parsed < upTo) {
      const { xml: whole, continuesTable, to } = slices.next().value as Slice;
      const xml = strip(whole);
      parsed = to;
      hasNotes ||= NOTE_REFERENCE.test(xml);
      const isLast = parsed >= upTo;
      // The parser accepts an open archive in place of bytes, although its types do not say so.
      const file = {
        exists: (name: string): boolean => name in parts && (isLast || !NOTE_PARTS.test(name)),
        read: async (name: string, encoding?: string): Promise<unknown> =>
          name === main ? xml : encoding ? readPart(name) : parts[name],
      };
      const transformDocument = (document: Required<Element>): Element => {
        if (continuesTable) waiting.at(-1)?.children?.push(...(document.children.shift()?.children ?? []));
        for (const child of document.children) waiting.push(child);
        const finished = hasNotes ? 0 : waiting.findLastIndex(endsPiece) + 1;
        return { ...document, children: isLast ? waiting : waiting.splice(0, finished) };
      };
      const { value, messages } = await mammoth.convertToHtml({ file } as never, {
        ...options,
        transformDocument,
      });
      for (const omission of messages.map(describeOmission)) if (omission) omissions.add(omission);
      if (isLast) rest = htmlToMarkdown(value);
      else pieces.push(htmlToMarkdown(value));
    }
    return { markdown: [...pieces, rest].filter(Boolean).join('\n\n'), omissions: [...omissions] };
  };
}

/**
 * Returns true if the document can be split after this element. The element must be a paragraph outside a list. The
 * paragraph must not end in a space, because a split would trim that space.
 */
function endsPiece(element: Element): boolean {
  let last: Element | undefined = element;
  while (last?.children) last = last.children.at(-1);
  return element.type === 'paragraph' && !element.numbering && /\S/.test(last?.value?.at(-1) ?? '');
}
