import { strToU8, zipSync } from 'fflate';

export const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');

const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
const zip = (parts) =>
  zipSync(
    Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, typeof part === 'string' ? strToU8(part) : part]),
    ),
  );
const relationships = (...links) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${links
    .map(([type, target], at) => `<Relationship Id="r${at}" Type="${OFFICE}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;

/** A cell of `^` is merged with the one above it. */
export function wordTable(...rows: string[][]) {
  const cell = (text) =>
    `<w:tc>${text === '^' ? '<w:tcPr><w:vMerge/></w:tcPr><w:p/>' : paragraph(text)}</w:tc>`;
  return `<w:tbl>${rows.map((row) => `<w:tr>${row.map(cell).join('')}</w:tr>`).join('')}</w:tbl>`;
}

/** `# ` makes a heading, and `PICTURE` a picture. What begins with `<` is XML. */
export const docx = (...paragraphs: string[]) => docxWith({}, ...paragraphs);

/** `parts` has the content of the parts `styles`, `footnotes` and `comments`. */
export function docxWith(parts: Record<string, string>, ...paragraphs: string[]) {
  const body = paragraphs.map((text) => {
    if (text.startsWith('<')) return text;
    if (text === 'PICTURE')
      return '<w:p><w:r><w:pict><v:shape><v:imagedata r:id="r0"/></v:shape></w:pict></w:r></w:p>';
    const style = text.startsWith('# ') ? '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' : '';
    return `<w:p>${style}<w:r><w:t>${text.replace('# ', '')}</w:t></w:r></w:p>`;
  });
  return zip({
    '[Content_Types].xml':
      '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    'word/document.xml': `<w:document ${WORD} xmlns:v="urn:schemas-microsoft-com:vml" xmlns:r="${OFFICE}"><w:body>${body.join('')}</w:body></w:document>`,
    'word/_rels/document.xml.rels': relationships(['image', 'media/a.png']),
    'word/media/a.png': PNG,
    'word/numbering.xml': `<w:numbering ${WORD}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
    'word/footnotes.xml': `<w:footnotes ${WORD}><w:footnote w:id="1">${paragraph('The footnote.')}</w:footnote></w:footnotes>`,
    ...Object.fromEntries(
      Object.entries(parts).map(([name, xml]) => [
        `word/${name}.xml`,
        `<w:${name} ${WORD}>${xml}</w:${name}>`,
      ]),
    ),
  });
}

/** A cell of `{ time }` is a number that is shown as a time. `edit` gets the text of each part. */
export function xlsx(sheets: Record<string, unknown[][]>, edit = (xml) => xml) {
  const names = Object.keys(sheets);
  const namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const cell = (value, name) =>
    typeof value === 'string'
      ? `<c r="${name}" t="inlineStr"><is><t>${value}</t></is></c>`
      : `<c r="${name}" s="${value.time ? 1 : 0}"><v>${value.time ?? value}</v></c>`;
  const rows = (name) =>
    sheets[name].map(
      (row, y) =>
        `<row r="${y + 1}">${row.map((value, x) => cell(value, `${'ABCDEF'[x]}${y + 1}`)).join('')}</row>`,
    );
  const parts = {
    'xl/styles.xml': `<styleSheet ${namespace}><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
    'xl/workbook.xml': `<workbook ${namespace} xmlns:r="${OFFICE}"><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships(
      ...names.map((_, at) => ['worksheet', `worksheets/sheet${at + 1}.xml`]),
    ),
    ...Object.fromEntries(
      names.map((name, at) => [
        `xl/worksheets/sheet${at + 1}.xml`,
        `<worksheet ${namespace}><sheetData>${rows(name).join('')}</sheetData></worksheet>`,
      ]),
    ),
  };
  return zip(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, edit(xml)])));
}

export const textAt = (y, size, text) => `BT /F ${size} Tf 72 ${y} Td (${text}) Tj ET`;
export const pictureAt = (y) => `q 40 0 0 40 72 ${y} cm /I Do Q`;

/** Each page is a list of drawing operations. */
export function pdf(pages: string[][], trailer = '') {
  const stream = (dictionary, data) => `<<${dictionary}/Length ${data.length}>>\nstream\n${data}\nendstream`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${5 + 2 * at} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    stream('/Subtype/Image/Width 2/Height 1/ColorSpace/DeviceRGB/BitsPerComponent 8', 'abcdef'),
    ...pages.flatMap((page, at) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>/XObject<</I 4 0 R>>>>/Contents ${6 + 2 * at} 0 R>>`,
      stream('', page.join('\n')),
    ]),
  ];
  let file = '%PDF-1.4\n';
  const offsets = objects.map((object, at) => {
    const offset = file.length;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, '0')} 00000 n \n`;
  });
  const size = objects.length + 1;
  return Buffer.from(
    `${file}xref\n0 ${size}\n0000000000 65535 f \n${offsets.join('')}trailer\n<</Size ${size}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`,
    'latin1',
  );
}
