import { deflateSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/contracts/limits.ts';
import { docx, PNG, pdf, pictureAt, textAt, xlsx } from './binary-files.ts';
import { read, titles } from './read-text.ts';

const key = `<${'ab'.repeat(32)}>`;
const refusal = (code, words) => ({ code, message: expect.stringContaining(words) });

/** For tests of how a limit is kept, which would spend most of their time on making the file. */
function lowerLimit(name, value) {
  const real = LIMITS[name];
  LIMITS[name] = value;
  onTestFinished(() => Object.assign(LIMITS, { [name]: real }));
}

test.each([
  ['no bytes', '', 'f.pdf', 'bad_source', 'empty'],
  ['blank lines', ' \n\n', undefined, 'bad_source', 'empty'],
  ['a header alone', 'title,body\n', 'f.csv', 'bad_source', 'empty'],
  ['an empty docx', docx(), 'f.docx', 'bad_source', 'empty'],
  ['Latin-1', Buffer.from('café', 'latin1'), 'f.txt', 'bad_encoding', '--encoding'],
  ['UTF-16', Buffer.from('notes', 'utf16le'), undefined, 'bad_encoding', '--encoding'],
  ['a binary', PNG, 'f.bin', 'bad_source', 'binary'],
  [
    'a locked Office file',
    Buffer.from('d0cf11e0a1b11ae10000000000', 'hex'),
    'f.xlsx',
    'bad_source',
    'password',
  ],
  ['a cut-off docx', docx('Text').subarray(0, 300), 'f.docx', 'bad_source', 'cannot be read as docx'],
  [
    'a sheet with stray cells far out',
    xlsx({ Bugs: [['Title'], ['x']] }, (xml) =>
      xml.replace('r="2"><c r="A2"', 'r="900000"><c r="XFD900000"'),
    ),
    'f.xlsx',
    'too_large',
    'column XFD and row 900000',
  ],
  ['a page with too many tags', '<p>'.repeat(3_000_001), 'f.html', 'too_large', '3,000,000 tags'],
  [
    'a docx with too many paragraphs',
    docx('<w:p></w:p>'.repeat(500_001)),
    'f.docx',
    'too_large',
    '500,000 paragraphs',
  ],
  [
    'a docx with too many empty paragraphs',
    docx('<w:p/><w:p w:rsidR="00A1"/>'.repeat(250_001)),
    'f.docx',
    'too_large',
    '500,000 paragraphs',
  ],
  ['a scan', pdf([[pictureAt(100)]]), 'f.pdf', 'bad_source', 'no text'],
  [
    'a locked PDF',
    pdf(
      [[textAt(700, 10, 'x')]],
      `/ID[${key}${key}]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`,
    ),
    'f.pdf',
    'bad_source',
    'locked',
  ],
])('refuses %s', async (_, content, name, code, words) => {
  await expect(read(content, name)).rejects.toMatchObject(refusal(code, words));
});

test('reads the encoding and the format that are named, and refuses unknown ones', async () => {
  expect(await titles(Buffer.from('café', 'latin1'), 'f.txt', { encoding: 'windows-1252' })).toEqual([
    'café',
  ]);
  expect(await titles('Task\nA', 'f.txt', { format: 'csv' })).toEqual(['A']);
  await expect(read('x', 'f.txt', { encoding: 'morse' })).rejects.toMatchObject(
    refusal('bad_input', 'morse'),
  );
  await expect(read('x', 'f.txt', { format: 'morse' })).rejects.toMatchObject(
    refusal('bad_input', 'markdown'),
  );
});

test('refuses a source past the size limit', async () => {
  await expect(read(new Uint8Array(LIMITS.sourceBytes + 1))).rejects.toMatchObject(
    refusal('too_large', '50 MB'),
  );
});

test.each([
  ['f.md', '', '- Item\n'],
  ['f.csv', 'title\n', 'Item\n'],
  ['f.jsonl', '', '{"title":"Item"}\n'],
])('%s may hold the most findings, and not one more', async (name, head, line) => {
  expect(await titles(head + line.repeat(LIMITS.findings), name)).toHaveLength(LIMITS.findings);
  await expect(read(head + line.repeat(LIMITS.findings + 1), name)).rejects.toMatchObject(
    refusal('too_large', '20,000'),
  );
});

test.each([
  ['f.md', '@'],
  ['f.txt', '@'],
  [undefined, '@'],
  ['f.csv', 'title,body\nLid cracks,@'],
  ['f.csv', 'title,labels\nLid cracks,@'],
  ['f.json', '[{"title":"@"}]'],
  ['f.html', '<p>@</p>'],
])('%s with the text %j is refused if that makes one finding too long', async (name, text) => {
  const fill = (characters) => text.replace('@', 'word '.repeat(characters / 5));
  expect(await titles(fill(LIMITS.findingCharacters - 500), name)).toHaveLength(1);
  await expect(read(fill(LIMITS.findingCharacters + 500), name)).rejects.toMatchObject(
    refusal('too_large', '1,000,000 characters'),
  );
});

test('a page with a far too long paragraph is refused before it is converted, but one with a long script is read', async () => {
  const long = 'word '.repeat(LIMITS.findingCharacters);
  await expect(read(`<p>${long}`, 'f.html')).rejects.toMatchObject(refusal('too_large', 'has a paragraph'));
  expect(await titles(`<script>a > "${long}"</script><p>Lid cracks</p>`, 'f.html')).toEqual(['Lid cracks']);
});

test('a picture inside a line does not count towards the length of its finding', async () => {
  const picture = Buffer.concat([PNG, Buffer.alloc(LIMITS.findingCharacters)]).toString('base64');
  expect(await titles(`## Lid cracks\n\n![](data:image/png;base64,${picture})`, 'f.md')).toEqual([
    'Lid cracks',
  ]);
});

test('refuses what unpacks too far, also when its headers deny it', async () => {
  lowerLimit('unpackedBytes', 2 * 2 ** 20);
  const zeros = new Uint8Array(LIMITS.unpackedBytes + 1024);
  const zip = Buffer.from(zipSync({ 'word/document.xml': zeros }, { level: 1 }));
  await expect(read(zip, 'f.docx')).rejects.toMatchObject(refusal('too_large', '2 MB'));

  zip.writeUInt32LE(100, 22);
  zip.writeUInt32LE(100, zip.lastIndexOf('PK\x01\x02') + 24);
  await expect(read(zip, 'f.docx')).rejects.toMatchObject(refusal('too_large', '2 MB'));

  const stream = deflateSync(zeros, { level: 1 }).toString('latin1');
  await expect(read(pdf([[stream]]), 'f.pdf')).rejects.toMatchObject(refusal('too_large', '2 MB'));
});

test('a sheet with far too many rows is refused before its end is parsed', async () => {
  const rows = [['Title'], ...Array(2 * LIMITS.findings + 100).fill([1]), ['broken']];
  const bytes = xlsx({ Bugs: rows }, (xml) => xml.replace(/t="inlineStr"(?=><is><t>broken)/, 't="unknown"'));
  await expect(read(bytes, 'f.xlsx')).rejects.toMatchObject(refusal('too_large', '20,000'));
});

test('a docx or a page whose beginning has too many findings is refused before its end is converted', async () => {
  lowerLimit('findings', 300);
  const faults = Array.from({ length: 3000 }, (_, n) => `Fault ${n}`);
  const details = 'The total is wrong. '.repeat(100);
  // Either end would be refused in other words.
  const word = docx(...faults.flatMap((title) => [`# ${title}`, details]), '<w:p></w:unopened>');
  const page = faults.map((title) => `<h2>${title}</h2><p>${details}</p>`).join('') + '<b>'.repeat(3_000_000);
  await expect(read(word, 'f.docx')).rejects.toMatchObject(refusal('too_large', '300 findings'));
  await expect(read(page, 'f.html')).rejects.toMatchObject(refusal('too_large', '300 findings'));
});
