/** The parser needs 60 times the size of a document's XML in memory, so it is given a slice at a time. */

export interface Slice {
  /** A whole document. */
  xml: string;
  /** Its first table is the rest of the table that the slice before it ended in. */
  continuesTable: boolean;
  /** Where it ends in the body. The last one has Infinity. */
  to: number;
}

const TAG = /<(\/?)([\w:]+)((?:[^<>"]|"[^<"]*")*)>/g;
/** Editing marks and looks, which are most of what Word writes and nothing of what is read. */
const REVISION_IDS = /(<w:(?:p|r|t|tr))(?: (?:w:rsid\w*|w14:\w+|xml:space)="\w*")+/g;
const LOOKS = /<w:(?:rFonts|lang|sz|szCs|color|spacing|ind|jc|proofErr|noProof|tcW|shd)(?: [^<>]*)?\/>/g;

/**
 * Cuts between paragraphs and between a table's rows, but not inside a field or a merged cell. Nor does it cut after a
 * tracked deletion, which may be of the paragraph's break: its words then belong to the next one.
 */
export function* slicesOf(xml: string, characters: number): Generator<Slice> {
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

  for (const { 0: tag, 1: closes, 2: name, 3: attributes = '', index } of body.matchAll(TAG)) {
    if (name === 'w:fldChar') fields += Number(tag.includes('"begin"')) - Number(tag.includes('"end"'));
    if (name === 'w:del') afterDeletion = true;
    else if (!closes && (name === 'w:p' ? depth === 0 : name === 'w:tr' && depth === 1))
      afterDeletion = false;
    if (!attributes.endsWith('/')) depth += closes ? -1 : 1;
    const to = index + tag.length;
    if (!closes || fields > 0 || afterDeletion || to - from < characters) continue;
    const inTable = depth === 1 && name === 'w:tr';
    if (inTable ? opensWithMergedRow(body, to) : depth > 0) continue;
    yield slice(to, inTable ? '</w:tbl>' : '');
    [from, continuesTable] = [to, inTable];
  }
  yield slice(Infinity);
}

function opensWithMergedRow(body: string, at: number): boolean {
  return /<w:vMerge(?! w:val="restart")/.test(body.slice(at, Math.max(body.indexOf('</w:tr>', at), at)));
}
