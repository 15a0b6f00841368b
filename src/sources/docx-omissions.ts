/**
 * The docx parser skips elements that it does not know, with their content. This file reports those that may have
 * contained text.
 */

const ELEMENTS_WITH_WORDS: [element: RegExp, what: string][] = [
  [/ w:fldSimple$/, "the text of some fields, such as a caption's number"],
  [/ w:(?:dir|bdo)$/, 'text that has a writing direction of its own'],
  [/ w:ruby$/, 'words that have a phonetic guide'],
  [/ w:altChunk$/, 'a page or document that is embedded in this one'],
  [/\boMath(?:Para)?$/, 'formulas'],
  [/ v:(?:oval|textpath)$/, 'any text in ovals and WordArt'],
];

/** Turns a warning from the parser into a sentence for the user, or undefined if nothing important was lost. */
export function describeOmission({ type, message }: { type: string; message: string }): string | undefined {
  if (type === 'error') return `Left out: ${message}.`;
  const what = ELEMENTS_WITH_WORDS.find(([element]) => element.test(message))?.[1];
  return what && `Left out: ${what}. To have that read, save the document as a PDF.`;
}
