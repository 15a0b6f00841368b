import { describe, expect, test } from 'vitest';
import { docx, docxWith, PNG, wordTable } from './binary-files.ts';
import { read } from './read-text.ts';

const ALL = { includeHidden: true };

/** Reads a source, and checks that only `includeHidden` brings up the word "private". */
async function readShown(content: string | Uint8Array, name: string) {
  const reading = await read(content, name);
  expect(JSON.stringify(reading)).not.toMatch(/private/i);
  expect(reading.hasHiddenParts).toBe(true);
  expect(reading.notes).toContainEqual(expect.stringContaining('--include-hidden'));
  const whole = await read(content, name, ALL);
  expect(whole.text).toMatch(/private/i);
  expect(whole.hasHiddenParts).toBeUndefined();
  return reading;
}

describe('a docx', () => {
  const VANISH = '<w:vanish/>';
  const run = (text, properties = '') =>
    `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const paragraph = (content, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
  const style = (type, id, content) => `<w:style w:type="${type}" w:styleId="${id}">${content}</w:style>`;
  const box = (content, look = '') =>
    `<w:pict><v:shape style="${look}"><v:textbox><w:txbxContent>${paragraph(content)}</w:txbxContent></v:textbox></v:shape></w:pict>`;
  const field = (type, properties = '') =>
    `<w:r><w:rPr>${properties}</w:rPr><w:fldChar w:fldCharType="${type}"/></w:r>`;
  const SECRET = run('Private', VANISH);
  const parts = {
    styles: [
      style('character', 'Aside', '<w:basedOn w:val="Unseen"/>'),
      style('character', 'Unseen', `<w:rPr>${VANISH}</w:rPr>`),
      style('character', 'Seen', '<w:basedOn w:val="Unseen"/><w:rPr><w:vanish w:val="0"/></w:rPr>'),
      style('character', 'Loop', '<w:basedOn w:val="Loop"/>'),
      style('paragraph', 'Guidance', `<w:rPr>${VANISH}</w:rPr>`),
      style('paragraph', 'Hint', '<w:basedOn w:val="Guidance"/>'),
      style('paragraph', 'Unlisted', '<w:hidden/><w:semiHidden/>'),
      style('table', 'Internal', `<w:rPr>${VANISH}</w:rPr>`),
    ].join(''),
    footnotes: `<w:footnote w:id="1">${paragraph(run('Noted.') + SECRET)}</w:footnote><w:footnote w:id="2">${paragraph(run('Private'))}</w:footnote>`,
    comments: `<w:comment w:id="0" w:initials="PRIVATE">${paragraph(run('Private'))}</w:comment>`,
  };

  test.each([
    ['a hidden run', paragraph(SECRET)],
    ['a run that is hidden with a value', paragraph(run('Private', '<w:vanish w:val="true"></w:vanish>'))],
    ['a character style', paragraph(run('Private', '<w:rStyle w:val="Unseen"/>'))],
    ['the base of a character style', paragraph(run('Private', '<w:rStyle w:val="Aside"/>'))],
    ['the base of a paragraph style', paragraph(run('Private'), '<w:pStyle w:val="Hint"/>')],
    [
      'a table style',
      wordTable(['Private']).replace('<w:tbl>', '$&<w:tblPr><w:tblStyle w:val="Internal"/></w:tblPr>'),
    ],
    ['a hidden row', wordTable(['Private']).replace('<w:tr>', '$&<w:trPr><w:hidden/></w:trPr>')],
    ['a hidden heading', paragraph(SECRET, '<w:pStyle w:val="Heading1"/>')],
    ['a tracked insertion', paragraph(`<w:ins>${SECRET}</w:ins>`)],
    ['a text box', paragraph(`<w:r>${box(SECRET)}</w:r>`)],
    ['a text box in a hidden run', paragraph(`<w:r><w:rPr>${VANISH}</w:rPr>${box(run('Private'))}</w:r>`)],
    ['a hidden shape', paragraph(`<w:r>${box(run('Private'), 'width:9pt;visibility:hidden')}</w:r>`)],
    [
      'a link',
      paragraph(`<w:hyperlink w:anchor="private"><w:bookmarkStart w:name="a"/>${SECRET}</w:hyperlink>`),
    ],
    ['a hidden footnote', paragraph(`<w:r><w:rPr>${VANISH}</w:rPr><w:footnoteReference w:id="2"/></w:r>`)],
    ['a comment', paragraph('<w:r><w:commentReference w:id="0"/></w:r>')],
    [
      'a field whose end is hidden',
      paragraph(
        `${field('begin')}<w:r><w:instrText>HYPERLINK "https://private.test"</w:instrText></w:r>${field('separate')}${SECRET}${field('end', VANISH)}`,
      ),
    ],
  ])('leaves out the words of %s', async (_, xml) => {
    const { text } = await readShown(docxWith(parts, 'The total is wrong.', xml, 'Add two.'), 'f.docx');
    expect(text).toBe('The total is wrong.\n\nAdd two.');
  });

  test.each([
    ['the value false', paragraph(run('Shown', '<w:vanish w:val="false"/>'))],
    [
      'the value 0 in a hidden style',
      paragraph(run('Shown', '<w:vanish w:val="0"/>'), '<w:pStyle w:val="Hint"/>'),
    ],
    ['a style that overrides its hidden base', paragraph(run('Shown', '<w:rStyle w:val="Seen"/>'))],
    [
      'two hidden styles, which cancel out',
      paragraph(run('Shown', '<w:rStyle w:val="Unseen"/>'), '<w:pStyle w:val="Hint"/>'),
    ],
    ['a style that is its own base', paragraph(run('Shown', '<w:rStyle w:val="Loop"/>'))],
    ['a style that is hidden from the gallery', paragraph(run('Shown'), '<w:pStyle w:val="Unlisted"/>')],
    ['a hidden paragraph mark', paragraph(run('Shown'), `<w:rPr>${VANISH}</w:rPr>`)],
    [
      'formatting that was hidden before a tracked change',
      paragraph(run('Shown', `<w:rPrChange><w:rPr>${VANISH}</w:rPr></w:rPrChange>`)),
    ],
  ])('keeps words with %s', async (_, xml) => {
    const reading = await read(docxWith({ styles: parts.styles }, xml), 'f.docx');
    expect(reading.text).toBe('Shown');
    expect(reading.hasHiddenParts).toBeUndefined();
  });

  test('counts passages and comments, also in a footnote', async () => {
    const references = '<w:r><w:footnoteReference w:id="1"/><w:commentReference w:id="0"/></w:r>';
    const { text, notes } = await readShown(
      docxWith(parts, paragraph(SECRET + SECRET + run('Wrong') + references)),
      'f.docx',
    );
    expect(text).toContain('Noted.');
    expect(notes.at(-1)).toBe(
      'Left out as hidden: 2 passages and 1 comment. To read hidden content too, use --include-hidden.',
    );
  });

  test('makes no finding of a row whose words are all hidden', async () => {
    const table = wordTable(
      ['Title', 'Details'],
      ['Slow start', 'Ten seconds'],
      ['Private', 'Private'],
      ['Wrong total', 'Add two'],
    );
    const { text } = await readShown(
      docx(table.replaceAll('<w:t>Private', `<w:rPr>${VANISH}</w:rPr>$&`)),
      'f.docx',
    );
    expect(text.split('\n')).toHaveLength(4);
  });

  test('attaches no picture that is in a hidden run', async () => {
    const picture = `<w:r><w:rPr>${VANISH}</w:rPr><w:pict><v:shape><v:imagedata r:id="r0"/></v:shape></w:pict></w:r>`;
    const { findings } = await readShown(docx('The total is wrong.', paragraph(picture + SECRET)), 'f.docx');
    expect(findings).toMatchObject([{ embedded: [] }]);
  });

  test('leaves out hidden words in each piece of a long document', async () => {
    const long = paragraph(run('word '.repeat(101_000)) + SECRET);
    const { notes } = await readShown(
      docx('# Slow start', long, '# Wrong total', long, '# Lost mail', long),
      'f.docx',
    );
    expect(notes.at(-1)).toContain('3 passages');
  });

  test('is refused if all of it is hidden', async () => {
    await expect(read(docx(paragraph(SECRET)), 'f.docx')).rejects.toThrow(
      /nothing to file that is visible.*--include-hidden/,
    );
  });
});

describe('a page', () => {
  test.each([
    '<div hidden><h2>Private</h2></div>',
    '<p style="color: red; DISPLAY : None !important; display: block">Private</p>',
    '<p style="display:/* not yet */none">Private</p>',
    '<p style="visibility:hidden">Private <b>too</b></p>',
    '<p style="opacity: 0">Private</p>',
    '<div style="font-size:0px"><p>Private</p></div>',
    '<div style="max-height:0;overflow:hidden">Private</div>',
    '<dialog>Private</dialog>',
    '<img hidden src="private.png">',
    '<a href="https://private.test"><span hidden>Private</span></a>',
    '<pre><span hidden>Private</span></pre>',
    '<nav hidden>Private</nav><ul><li hidden>Private</ul>',
    '<p class="a note">Private</p><style>/* Notes */ h6, div .other, .note { display: none } p { display: block }</style>',
    '<style>@media print { #note { display: block } } #note { display: none }</style><p id="note">Private</p>',
  ])('leaves out %s', async (html) => {
    const { text } = await readShown(`<p>The total is wrong.</p>${html}<p>Add two.</p>`, 'f.html');
    expect(text).toBe('The total is wrong.\n\nAdd two.');
  });

  test.each([
    '<p aria-hidden="true" class="hidden" style="overflow:hidden; opacity:0.5">Shown</p>',
    '<p hidden style="display:block">Shown</p>',
    '<div style="visibility:hidden"><p style="visibility:visible">Shown</p></div>',
    '<div style="font-size:0"> <p style="font-size:14px">Shown</p></div>',
    '<details><p>Shown</p></details><div hidden> </div>',
    '<style>.tab.open { display: block } .tab { display: none }</style><p class="tab open">Shown</p>',
    '<style>@media print { p { display: none } } p::after, p:unknown( { display: none }</style><p>Shown</p>',
    '<p>Shown<!-- Private --></p><template><p>Private</p></template>',
  ])('reads only "Shown" of %s', async (html) => {
    const reading = await read(html, 'f.html');
    expect(reading.text).toBe('Shown');
    expect(reading.hasHiddenParts).toBeUndefined();
  });

  test('leaves out the hidden rows and cells of a table, and keeps its columns in line', async () => {
    const { findings } = await readShown(
      '<table><tr><th>Priority<th hidden>Private<th>Title<tr hidden><td>Low<td>Private<td>Private<tr><td style="visibility:hidden">Private<td hidden>Private<td>Slow start<tr><td>High<td hidden>Private<td>Wrong total</table>',
      'f.html',
    );
    expect(findings).toMatchObject([{ title: 'Slow start' }, { title: 'Wrong total', priority: 'high' }]);
  });

  test('is refused if all of it is hidden', async () => {
    await expect(read('<p hidden>Private</p>', 'f.html')).rejects.toThrow(
      /nothing to file that is visible.*--include-hidden/,
    );
  });
});

describe('a mail', () => {
  const mail = (subject, boundary, ...parts) =>
    `Subject: ${subject}\nContent-Type: multipart/mixed; boundary=${boundary}\n\n${parts.map((part) => `--${boundary}\n${part}\n`).join('')}--${boundary}--\n`;
  const html = (body) => `Content-Type: text/html\n\n${body}`;
  const picture = (name) =>
    `Content-Type: image/png; name=${name}.png\nContent-ID: <${name}>\nContent-Transfer-Encoding: base64\n\n${PNG.toString('base64')}`;
  const BODY =
    '<div style="display:none">Private <img src="cid:private"><img src="cid:total"></div><p>Add two. <img src="cid:total"></p>';
  const REPORT = mail('The total is wrong', 'a', html(BODY), picture('private'), picture('total'));

  test.each([
    ['of its own', REPORT],
    [
      'of the mail that it forwards',
      mail(
        'Fwd: The total is wrong',
        'b',
        `Content-Type: message/rfc822\nContent-Disposition: attachment\n\n${REPORT}`,
      ),
    ],
  ])('leaves out hidden text and pictures %s', async (_, content) => {
    const { findings } = await readShown(content, 'f.eml');
    expect(findings).toMatchObject([{ embedded: [{ name: 'total.png' }] }]);
  });
});
