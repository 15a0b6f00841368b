/** Splits a Word document's XML into slices, because the parser needs 60 times the XML's size in memory. */

import { walkXmlInSteps } from './office-xml.ts';

export interface Slice {
  /** The slice, wrapped as a complete document. */
  xml: string;
  /** True if the slice's first table continues the last table of the previous slice. */
  continuesTable: boolean;
  /** The offset in the body at which the slice ends. It is Infinity for the last slice. */
  to: number;
}

/**
 * These two patterns match revision IDs and visual formatting. They are most of what Word writes, and are dropped
 * because nothing reads them.
 */
const REVISION_IDS = /(<w:(?:p|r|t|tr))(?: (?:w:rsid\w*|w14:\w+|xml:space)="\w*")+/g;
const LOOKS = /<w:(?:rFonts|lang|sz|szCs|color|spacing|ind|jc|proofErr|noProof|tcW|shd)(?: [^<>]*)?\/>/g;

/**
 * Splits the XML into slices of about `characters` characters, between paragraphs or table rows. There is no split
 * inside a Word field or a merged cell. There is also none after a tracked deletion, because a deleted paragraph break
 * joins two paragraphs.
 */
export function* sliceDocument(xml: string, characters: number): Generator<Slice> {
  const start = xml.indexOf('<w:body>') + '<w:body>'.length;
  const end = xml.lastIndexOf('</w:body>');
  if (!xml.startsWith('<w:body>', start - '<w:body>'.length) || end < start) {
    yield { xml, continuesTable: false, to: Infinity };
    return;
  }
  const body = xml.slice(start, end);
  let [from, depth, fields, continuesTable, afterDeletion] = [0, 0, 0, false, false];
  const slice = (to: number, closing = ''): Slice => {
    const content = body
      .slice(from, to)
      .replace(REVISION_IDS, '$1')
      .replace(LOOKS, '')
      .replaceAll('<w:rPr></w:rPr>', '');
    const opening = continuesTable ? '<w:tbl>' : '';
    return { xml: xml.slice(0, start) + opening + content + closing + xml.slice(end), continuesTable, to };
  };

  const ready: Slice[] = [];
  const cut = (to: number, inTable: boolean): void => {
    ready.push(slice(to, inTable ? '</w:tbl>' : ''));
    [from, continuesTable] = [to, inTable];
  };
  // The offset of a possible cut after a table row. The cut is made only once the next row has been read, because that
  // row may continue a merged cell.
  let afterRow: number | undefined;
  const steps = walkXmlInSteps(body, {
    open(name, attribute) {
      if (name === 'fldChar')
        fields += Number(attribute('fldCharType') === 'begin') - Number(attribute('fldCharType') === 'end');
      if (name === 'vMerge' && attribute('val') !== 'restart') afterRow = undefined;
      if (name === 'del') afterDeletion = true;
      else if (name === 'p' ? depth === 0 : name === 'tr' && depth === 1) afterDeletion = false;
      depth++;
    },
    close(to, name) {
      const isRow = --depth === 1 && name === 'tr';
      if (!isRow && depth > 0) return;
      if (isRow && afterRow) cut(afterRow, true);
      afterRow = undefined;
      if (fields > 0 || afterDeletion || to - from < characters) return;
      if (isRow) afterRow = to;
      else cut(to, false);
    },
  });
  for (const _ of steps) yield* ready.splice(0);
  yield slice(Infinity);
}
