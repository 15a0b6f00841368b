import { expect, test } from 'vitest';
import { htmlToMarkdown } from '../../src/sources/html-to-markdown.ts';
import { docx, PNG, pdf, pictureAt, textAt, wordTable, xlsx } from './binary-files.ts';
import { read, titles } from './read-text.ts';

test.each(['notes.docx', undefined])(
  'a docx named %s gives each picture to the finding where it stands',
  async (name) => {
    const { findings } = await read(
      docx('# Menu flickers', 'On hover_state.', '# Tab order', 'PICTURE'),
      name,
    );
    expect(findings).toMatchObject([
      { title: 'Menu flickers', text: 'On hover_state.', embedded: [], place: 'paragraphs 1-2' },
      { title: 'Tab order', mentions: [], embedded: [{ name: expect.stringMatching(/\.png$/) }] },
    ]);
    expect(PNG.equals(findings[1].embedded[0].bytes)).toBe(true);
  },
);

test('an xlsx is read sheet by sheet', async () => {
  const bytes = xlsx({
    Cover: [['Made by QA']],
    Bugs: [['Round 2'], [], ['ID', 'Summary', 'Tags'], [7, 'Slow start', 'ui; web']],
  });
  expect(await read(bytes, 'bugs.xlsx')).toMatchObject({
    findings: [{ id: '7', title: 'Slow start', labels: ['ui', 'web'], place: 'Bugs, row 4' }],
    leftovers: [{ text: 'Made by QA' }, { text: 'Round 2' }],
  });
});

test.each([
  ['cells without addresses', (xml) => xml.replace(/ r="\w+"/g, '')],
  [
    'a prefix on each element',
    (xml) => xml.replace(/<(\/?)(?=worksheet|sheetData|row|c\b|is|[tv]>)/g, '<$1x:'),
  ],
  ['a chart on a sheet of its own', (xml) => xml.replace('<sheets>', '$&<sheet name="Chart" r:id="chart"/>')],
  ['formulas', (xml) => xml.replaceAll('<v>', '<f>1+1</f><v>')],
])('an xlsx with %s gives times and numbers as a spreadsheet shows them', async (_, edit) => {
  const rows = [
    ['Title', 'Seen', 'Spent', 'Share'],
    ['Slow start', { time: 46083.5 }, { time: 1.0625 }, 0.1 + 0.2],
  ];
  expect((await read(xlsx({ Bugs: rows }, edit), 'f.xlsx')).findings).toMatchObject([
    { text: '**Seen:** 2026-03-02T12:00:00\n\n**Spent:** 25:30:00\n\n**Share:** 0.3' },
  ]);
});

const MERGED = [
  ['Priority', 'Title', 'Details'],
  ['High', 'Wrong total', 'Add two'],
  ['^', '^', 'Pay'],
  ['^', 'Lost coupon', 'Go back'],
];
const merges = '<mergeCells><mergeCell ref="A2:A4"/><mergeCell ref="B2:B3"/></mergeCells>';

test.each([
  ['f.xlsx', xlsx({ Bugs: MERGED }, (xml) => xml.replaceAll('^', '').replace('</sheetData>', `$&${merges}`))],
  ['f.docx', docx(wordTable(...MERGED))],
  [
    'f.html',
    '<table><tr><th>Priority<th>Title<th>Details<tr><td colspan=3>Cart<tr><td rowspan=3>High<td rowspan=2>Wrong total<td>Add two<tr><td>Pay<tr><td>Lost coupon<td>Go back</table>',
  ],
])(
  'in %s a merged cell counts for each of its rows, and a merged title joins them',
  async (name, content) => {
    expect((await read(content, name)).findings).toMatchObject([
      { title: 'Wrong total', priority: 'high', text: 'Add two\nPay' },
      { title: 'Lost coupon', priority: 'high', text: 'Go back' },
    ]);
  },
);

test('merged cells cannot make a vast text of a small page', () => {
  const page = `<table><tr><td rowspan=2000>${'x'.repeat(10_000)}<td>a${'<tr><td>b'.repeat(2000)}</table>`;
  expect(htmlToMarkdown(page).length).toBeLessThan(12 * page.length);
});

test.each([
  ['under a heading', (title, rows) => [`# ${title}`, wordTable(...rows), '1. Open it', '- Twice']],
  ['with its title', (title, rows) => [wordTable(...rows, ['Title', title])]],
])('a table of names and values, %s, is one finding', async (_, form) => {
  const rows = [
    ['Severity', 'High'],
    ['Steps', 'Hover'],
  ];
  const names = ['Menu flickers', 'Tab order'];
  expect((await read(docx(...names.flatMap((title) => form(title, rows))), 'f.docx')).findings).toMatchObject(
    names.map((title) => ({ title, priority: 'high', text: expect.stringContaining('Hover') })),
  );
});

test('a long docx is read in slices, across which its table, its merged cells and its notes go on', async () => {
  const long = 'word '.repeat(30_000);
  const rows = Array.from({ length: 16 }, (_, n) => [n % 4 ? '^' : 'High', `Fault ${n}`, long]);
  const noted = '<w:p><w:r><w:t>Seen</w:t><w:footnoteReference w:id="1"/></w:r></w:p>';
  const bytes = docx(noted, wordTable(['Priority', 'Title', 'Details'], ...rows));
  const { findings, leftovers } = await read(bytes, 'f.docx');
  expect(findings.slice(0, 16).map(({ title, priority }) => [title, priority])).toEqual(
    rows.map(([, title]) => [title, 'high']),
  );
  expect(JSON.stringify([findings.slice(16), leftovers])).toContain('The footnote.');
  expect(leftovers.filter(({ text }) => text.includes('Priority'))).toHaveLength(1);
});

const RUN = '<w:r><w:t>words</w:t></w:r>';
const MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"';

test.each([
  ['fields', `<w:p><w:fldSimple w:instr="SEQ Figure">${RUN}</w:fldSimple></w:p>`],
  ['direction', `<w:p><w:dir w:val="rtl">${RUN}</w:dir></w:p>`],
  ['direction', `<w:p><w:bdo w:val="ltr">${RUN}</w:bdo></w:p>`],
  ['phonetic guide', `<w:p><w:r><w:ruby><w:rubyBase>${RUN}</w:rubyBase></w:ruby></w:r></w:p>`],
  ['embedded', '<w:altChunk r:id="r0"/>'],
  ['formulas', `<w:p><m:oMath ${MATH}/></w:p>`],
  ['ovals', '<w:p><w:r><w:pict><v:oval/></w:pict></w:r></w:p>'],
])('a docx says that it left out words: %s', async (what, xml) => {
  const { notes } = await read(docx('The total is wrong.', xml), 'f.docx');
  expect(notes.filter((note) => note.startsWith('Left out'))).toEqual([expect.stringContaining(what)]);
  await expect(read(docx(xml), 'f.docx')).rejects.toThrow(what);
});

test('a docx says nothing of marks that hold no words', async () => {
  const { notes } = await read(docx(`<w:p><w:permStart w:id="1"/>${RUN}</w:p>`), 'f.docx');
  expect(notes.join()).not.toContain('Left out');
});

const LONGER_THAN_A_SLICE = `${'word '.repeat(101_000)}end`;

test('a long docx keeps the words of a paragraph whose break was deleted with changes tracked', async () => {
  const joined = `<w:p><w:pPr><w:rPr><w:del w:id="1"/></w:rPr></w:pPr><w:r><w:t>${LONGER_THAN_A_SLICE}</w:t></w:r></w:p>`;
  const { text } = await read(docx(joined, 'less.'), 'f.docx');
  expect(text).toBe(`${LONGER_THAN_A_SLICE}less.`);
});

test('a long docx is converted in pieces, which join as if it were whole', async () => {
  const item = (text) =>
    `<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const noted = (text) => `<w:p><w:r><w:footnoteReference w:id="1"/><w:t>${text}</w:t></w:r></w:p>`;
  const long = LONGER_THAN_A_SLICE;
  const bytes = docx(long, item(long), item(long), `${long}\u00a0`, noted(long), noted('again'));
  const { text } = await read(bytes, 'f.docx');
  expect(text.replaceAll(long, 'long').split('\n\n').slice(0, 5)).toEqual([
    'long',
    '1. long\n2. long',
    'long\u00a0',
    '[[1]](#footnote-1)long',
    '[[2]](#footnote-1)again',
  ]);
});

test('a PDF is split at larger type, with its pictures and without page numbers', async () => {
  const prose = 'It happens each time that the page is loaded.';
  const { findings } = await read(
    pdf([
      [
        textAt(700, 16, 'Menu flickers'),
        textAt(680, 10, prose),
        pictureAt(600),
        textAt(500, 16, 'Tab order'),
        textAt(30, 10, 'Page 1 of 2'),
      ],
      [textAt(700, 10, prose), textAt(30, 10, 'Page 2 of 2')],
    ]),
  );
  expect(findings).toMatchObject([
    { title: 'Menu flickers', place: 'page 1', embedded: [{ name: expect.stringMatching(/\.png$/) }] },
    { title: 'Tab order', place: 'pages 1-2', text: prose, embedded: [] },
  ]);
});

test('a page is split without its menu and scripts', async () => {
  const page =
    '<!DOCTYPE html><html><head><title>QA</title><style>p{}</style></head><body><nav><ul><li>Home</li></ul></nav><script>x()</script><table><thead><tr><th>Title<th>Details</thead><tbody><tr><td>A &amp; B<td>x|y<tr><td>C<td></table></body></html>';
  expect((await read(page)).findings).toMatchObject([{ title: 'A & B', text: 'x|y' }, { title: 'C' }]);
  expect(await titles('<h2>One thing</h2><p>x<h2>Another</h2><pre># code</pre>', 'f.html')).toEqual([
    'One thing',
    'Another',
  ]);
});

test('HTML becomes Markdown in which text stays text', () => {
  expect(htmlToMarkdown('<ol start=3><li>a &lt;b&gt;<ul><li>c</ul><li>d</ol><pre>```\n<b>x</b></pre>')).toBe(
    '3. a \\<b>\n   - c\n4. d\n\n````\n```\nx\n````',
  );
});

const mail = (subject, type, body, header) =>
  `From: Support <help@example.com>\nDate: Mon, 2 Mar 2026 10:00:00 +0000\nSubject: ${subject}\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: ${type}; charset=utf-8\n\n${body}\n--b\nContent-Type: image/png\n${header}\nContent-Transfer-Encoding: base64\n\n${PNG.toString('base64')}\n--b--\n`;

test('a mail without structure is one finding, with its sender and attachments', async () => {
  const text = mail(
    'Fwd: =?utf-8?q?Men=C3=BC?=',
    'text/plain',
    'It flickers. [Image: source: ~/private.png]',
    'Content-Disposition: attachment; filename="../shot.png"',
  );
  expect((await read(text)).findings).toMatchObject([
    {
      title: 'Menü',
      text: expect.stringMatching(/It flickers.*Support.*2026-03-02/s),
      mentions: [],
      embedded: [{ name: 'shot.png' }],
    },
  ]);
});

test("a mail's inline picture goes to the item that shows it", async () => {
  const { findings } = await read(
    mail(
      'Feedback',
      'text/html',
      '<ol><li>Bigger font<li>New logo <img src="cid:a@b"></ol>',
      'Content-ID: <a@b>',
    ),
    'm.eml',
  );
  expect(findings.map(({ title, embedded }) => [title, embedded.length])).toEqual([
    ['Bigger font', 0],
    ['New logo', 1],
  ]);
});

const FEEDBACK = 'From: Client <c@example.org>\nSubject: Feedback\n\n1. Bigger font\n2. New logo\n';
const sent = (subject, type, body) => `Subject: ${subject}\nContent-Type: ${type}\n\n${body}`;
const quoted = `See below.\n\n${FEEDBACK.replace(/^/gm, '> ')}`;

test.each([
  ['quoted', 'text/plain', quoted],
  [
    'in a block',
    'text/html',
    '<blockquote><b>From: </b>Client<ol><li>Bigger font<li>New logo</ol></blockquote>',
  ],
  ["with Outlook's bullets", 'text/html', '<p>·&nbsp; Bigger font<p>·&nbsp; New logo'],
  [
    'attached',
    'multipart/mixed; boundary=b',
    `--b\nContent-Type: message/rfc822\nContent-Disposition: attachment\n\n${FEEDBACK}\n--b--\n`,
  ],
])('a mail that is forwarded %s is split', async (_, type, body) => {
  expect(await titles(sent('Fwd: Feedback', type, body), 'm.eml')).toEqual(['Bigger font', 'New logo']);
});

test('what a reply quotes is not split', async () => {
  expect(await titles(sent('Re: Feedback', 'text/plain', quoted), 'm.eml')).toEqual(['Feedback']);
});

test.each([
  [
    'call.srt',
    '1\n00:00:01,000 --> 00:00:02,000\nHost: It is slow\n\n2\n00:01:05,000 --> 00:01:06,000\n<i>Guest: Very</i>\n',
  ],
  [
    'call.vtt',
    'WEBVTT\n\nNOTE draft\n\nab-1\n00:01.000 --> 00:02.000\n<v Host>It is slow</v>\n\n01:05.000 --> 01:06.000 align:start\n<v Guest>Very',
  ],
  [
    'no-break spaces.vtt',
    'WEBVTT\n\n00:01.000 --> 00:02.000\n<v\u00a0Host>It is slow</v>\n\n01:05.000 --> 01:06.000\n<v.loud\t Guest><lang\u00a0en>Very',
  ],
])('%s keeps speakers and times', async (name, text) => {
  expect(await read(text, name)).toMatchObject({
    findings: [{ text: '[00:00:01] Host: It is slow\n\n[00:01:05] Guest: Very' }],
    notes: [expect.stringContaining('one finding')],
  });
});

test.each(['@', '```json\n@\n```'])(
  'a Telegram export, as %j, keeps speakers, times and photos',
  async (form) => {
    const message = { type: 'message', date: '2026-03-02T10:00:00', from: 'Tester' };
    const messages = [
      { type: 'service' },
      { ...message, text: ['Cart is ', { type: 'bold', text: 'empty' }], photo: 'photos/1.jpg' },
      { ...message, text: '', photo: '(File not included.)' },
    ];
    expect(
      (await read(form.replace('@', JSON.stringify({ name: 'QA', messages })), 'result.json')).findings,
    ).toMatchObject([
      {
        title: 'Cart is empty',
        text: expect.stringContaining('[2026-03-02 10:00:00] Tester: Cart is empty'),
        mentions: ['photos/1.jpg'],
      },
    ]);
  },
);

test.each(['\n', '\r\n', '\r'])(
  'a mail that names its character set is read with %j as line end',
  async (end) => {
    const lines = [
      'Subject: Feedback',
      'Content-Type: text/plain; charset=iso-8859-1',
      '',
      '- Café is slow',
      '- No logo',
    ];
    expect(await titles(Buffer.from(lines.join(end), 'latin1'), 'm.eml')).toEqual([
      'Café is slow',
      'No logo',
    ]);
  },
);
