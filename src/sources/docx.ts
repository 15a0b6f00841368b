import mammoth from 'mammoth';
import { tooMany } from '../contracts/limits.ts';
import { paragraphPlaces, withoutMentions } from './converted.ts';
import { createHiddenTextStripper } from './docx-hidden.ts';
import { createConverter, decodePart } from './docx-to-markdown.ts';
import { HiddenParts } from './hidden.ts';
import { embeddedPicture } from './pictures.ts';
import { readProse } from './prose/read-prose.ts';
import {
  badSource,
  type Contents,
  type EmbeddedFile,
  nameOf,
  type ReadOptions,
  type Source,
} from './reading.ts';
import { refuseEarly } from './refuse-early.ts';
import { unpackOfficeFile } from './unpacking.ts';

const MOST_PARAGRAPHS = 500_000;
const MAIN_PART = /^word\/document\d*\.xml$/;
const STYLES_PART = /^\w+\/styles\d*\.xml$/;

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  const carried = new Map<string, EmbeddedFile>();
  const convertImage = mammoth.images.imgElement(async (image) => {
    const file = embeddedPicture(await image.readAsBuffer(), image.contentType ?? '');
    carried.set(file.name, file);
    return { src: file.name };
  });
  const parts = unpackOfficeFile(source);
  const findPart = (pattern: RegExp): string => Object.keys(parts).find((name) => pattern.test(name)) ?? '';
  const main = findPart(MAIN_PART);
  const body = decodePart(parts[main]);
  checkParagraphs(source, body);
  const hidden = new HiddenParts();
  const strip = options.includeHidden
    ? (xml: string): string => xml
    : createHiddenTextStripper(decodePart(parts[findPart(STYLES_PART)]), hidden);
  const conversion = {
    convertImage,
    externalFileAccess: false,
    includeEmbeddedStyleMap: false,
    styleMap: ['comment-reference => sup'],
  };
  const convert = createConverter(parts, main, body, conversion, strip);
  await refuseEarly(source, options, body.length, async (upTo) => (await convert(upTo)).markdown);
  const { markdown, omissions } = await convert(Infinity);
  if (!markdown) hidden.refuseIfAny(source);
  if (!markdown && omissions.length > 0)
    throw badSource(source, `has no text that can be read. ${omissions.join(' ')}`);
  const contents = withoutMentions(
    await readProse(markdown, source, { ...options, carried, placeOf: paragraphPlaces(markdown) }),
  );
  return hidden.addNote({ ...contents, notes: [...contents.notes, ...omissions] });
}

function checkParagraphs(source: Source, xml: string): void {
  const opening = /<w:p[\s/>]/g;
  for (let count = 1; opening.test(xml); count++)
    if (count > MOST_PARAGRAPHS) throw tooMany(nameOf(source), MOST_PARAGRAPHS, 'paragraphs and table cells');
}
