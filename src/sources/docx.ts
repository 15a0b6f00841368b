import mammoth from 'mammoth';
import { paragraphPlaces, withoutMentions } from './converted.ts';
import { slicesOf } from './docx-slices.ts';
import { htmlToMarkdown } from './html-to-markdown.ts';
import { embeddedPicture } from './pictures.ts';
import { readProse } from './prose/read-prose.ts';
import type { Contents, EmbeddedFile, ReadOptions, Source } from './reading.ts';
import { unpackOfficeFile } from './unpacking.ts';

type Options = NonNullable<Parameters<typeof mammoth.convertToHtml>[1]>;
type Result = Awaited<ReturnType<typeof mammoth.convertToHtml>>;

/** The parser's model of a document, a table or a paragraph. */
interface Element {
  children: Element[];
}

const SLICE_CHARACTERS = 1_000_000;
const MAIN_PART = /^word\/document\d*\.xml$/;
const NOTE_PARTS = /^word\/(?:footnotes|endnotes|comments)\.xml$/;

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  const carried = new Map<string, EmbeddedFile>();
  const convertImage = mammoth.images.imgElement(async (image) => {
    const file = embeddedPicture(await image.readAsBuffer(), image.contentType ?? '');
    carried.set(file.name, file);
    return { src: file.name };
  });
  const { value, messages } = await toHtml(unpackOfficeFile(source), {
    convertImage,
    externalFileAccess: false,
    includeEmbeddedStyleMap: false,
    styleMap: ['comment-reference => sup'],
  });
  const text = htmlToMarkdown(value);
  const contents = withoutMentions(
    await readProse(text, source, { ...options, carried, placeOf: paragraphPlaces(text) }),
  );
  const faults = messages
    .filter(({ type }) => type === 'error')
    .map(({ message }) => `Left out: ${message}.`);
  return { ...contents, notes: [...contents.notes, ...faults] };
}

/** Parses slice after slice and converts them together, so that lists and notes go on across the cuts. */
async function toHtml(parts: Record<string, Uint8Array>, options: Options): Promise<Result> {
  const textOf = (name: string): string => new TextDecoder().decode(parts[name]);
  const main = Object.keys(parts).find((name) => MAIN_PART.test(name)) ?? '';
  // The styles are parsed again for each slice, which must be worth that.
  const characters = Math.max(SLICE_CHARACTERS, 12 * (parts['word/styles.xml']?.length ?? 0));
  const slices = [...slicesOf(textOf(main), characters)];
  const children: Element[] = [];
  const result: Result = { value: '', messages: [] };

  for (let slice = slices.shift(); slice; slice = slices.shift()) {
    const { xml, continuesTable } = slice;
    const isLast = slices.length === 0;
    // The parser takes an open archive in place of bytes, though its types do not say so.
    const file = {
      exists: (name: string): boolean => name in parts && (isLast || !NOTE_PARTS.test(name)),
      read: async (name: string, encoding?: string): Promise<unknown> =>
        name === main ? xml : encoding ? textOf(name) : parts[name],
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
}
