import mammoth from 'mammoth';
import { OncelyError } from '../contracts/errors.ts';
import { paragraphPlaces, withoutMentions } from './converted.ts';
import { type Slice, slicesOf } from './docx-slices.ts';
import { htmlToMarkdown } from './html-to-markdown.ts';
import { embeddedPicture } from './pictures.ts';
import { readProse } from './prose/read-prose.ts';
import { type Contents, type EmbeddedFile, nameOf, type ReadOptions, type Source } from './reading.ts';
import { refuseEarly } from './refuse-early.ts';
import { unpackOfficeFile } from './unpacking.ts';

type Parts = Record<string, Uint8Array>;
type Options = NonNullable<Parameters<typeof mammoth.convertToHtml>[1]>;
type Result = Awaited<ReturnType<typeof mammoth.convertToHtml>>;

/** The parser's model of a document, a table or a paragraph. */
interface Element {
  children: Element[];
}

const SLICE_CHARACTERS = 500_000;
const MOST_PARAGRAPHS = 500_000;
const MAIN_PART = /^word\/document\d*\.xml$/;
const NOTE_PARTS = /^word\/(?:footnotes|endnotes|comments)\.xml$/;

const textOf = (part: Uint8Array | undefined): string => new TextDecoder().decode(part);

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  const carried = new Map<string, EmbeddedFile>();
  const convertImage = mammoth.images.imgElement(async (image) => {
    const file = embeddedPicture(await image.readAsBuffer(), image.contentType ?? '');
    carried.set(file.name, file);
    return { src: file.name };
  });
  const parts = unpackOfficeFile(source);
  const main = Object.keys(parts).find((name) => MAIN_PART.test(name)) ?? '';
  const body = textOf(parts[main]);
  checkParagraphs(source, body);
  const convert = converterOf(parts, main, body, {
    convertImage,
    externalFileAccess: false,
    includeEmbeddedStyleMap: false,
    styleMap: ['comment-reference => sup'],
  });
  await refuseEarly(source, options, body.length, async (upTo) => (await convert(upTo)).value);
  const { value, messages } = await convert(Infinity);
  const text = htmlToMarkdown(value);
  const contents = withoutMentions(
    await readProse(text, source, { ...options, carried, placeOf: paragraphPlaces(text) }),
  );
  const faults = messages
    .filter(({ type }) => type === 'error')
    .map(({ message }) => `Left out: ${message}.`);
  return { ...contents, notes: [...contents.notes, ...new Set(faults)] };
}

function checkParagraphs(source: Source, xml: string): void {
  const opening = /<w:p[\s/>]/g;
  for (let count = 1; opening.test(xml); ) {
    if (count++ <= MOST_PARAGRAPHS) continue;
    throw new OncelyError(
      'too_large',
      `${nameOf(source)} is over the limit of ${MOST_PARAGRAPHS.toLocaleString('en')} paragraphs and table cells. File it in parts.`,
    );
  }
}

/**
 * Gives a function that parses slices up to a place in the body, and converts all that are parsed together, so that
 * lists and notes go on across the cuts.
 */
function converterOf(
  parts: Parts,
  main: string,
  body: string,
  options: Options,
): (upTo: number) => Promise<Result> {
  // The styles are parsed again for each slice, which must be worth that.
  const slices = slicesOf(body, Math.max(SLICE_CHARACTERS, 12 * (parts['word/styles.xml']?.length ?? 0)));
  const children: Element[] = [];
  const result: Result = { value: '', messages: [] };
  let parsed = 0;

  return async (upTo) => {
    while (parsed < upTo) {
      const { xml, continuesTable, to } = slices.next().value as Slice;
      parsed = to;
      const isLast = parsed >= upTo;
      // The parser takes an open archive in place of bytes, though its types do not say so.
      const file = {
        exists: (name: string): boolean => name in parts && (isLast || !NOTE_PARTS.test(name)),
        read: async (name: string, encoding?: string): Promise<unknown> =>
          name === main ? xml : encoding ? textOf(parts[name]) : parts[name],
      };
      const transformDocument = (document: Element): Element => {
        if (continuesTable) children.at(-1)?.children.push(...(document.children.shift()?.children ?? []));
        for (const child of document.children) children.push(child);
        return { ...document, children: isLast ? children : [] };
      };
      const { value, messages } = await mammoth.convertToHtml({ file } as never, {
        ...options,
        transformDocument,
      });
      result.value = value;
      result.messages = result.messages.concat(messages);
    }
    return result;
  };
}
