/** What a source hides is not filed, and is not taken for fixed or for new either. */
import { expect, test } from 'vitest';
import { docx, xlsx } from '../sources/binary-files.ts';
import { filerOn, outcomes } from '../support/filer.ts';
import { freshStore } from '../support/store.ts';

const ROWS = [
  ['Title', 'Customer'],
  ['Slow start', 'Private name'],
  ['Wrong total', 'Private name'],
  ['No dark mode', 'Private name'],
];
const hideRow = (xml) => xml.replace('<row r="3"', '$& hidden="1"');
const hideColumn = (xml) => xml.replace('<sheetData>', '<cols><col min="2" max="2" hidden="1"/></cols>$&');

test('a row that a filter hides keeps its issue, while a deleted row closes its own', async () => {
  const { file, write, issues } = filerOn(await freshStore(), 'local');
  const sync = (...args) => file({ sources: [write('bugs.xlsx', xlsx(...args))], sync: 'bugs' });
  await sync({ Bugs: ROWS });
  await sync({ Bugs: ROWS.slice(0, 3) }, hideRow);
  expect((await issues()).map(({ state }) => state)).toEqual(['open', 'open', 'closed']);
});

test.for([
  ['bugs.xlsx', xlsx({ Bugs: ROWS }, hideColumn)],
  ['bug.docx', docx('Slow start</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t> at Private name')],
])('%s adds nothing to what was filed with its hidden parts', async ([name, bytes]) => {
  const { file, write } = filerOn(await freshStore(), 'local');
  const sources = [write(name, bytes)];
  const { findings } = await file({ sources, includeHidden: true });
  const again = await file({ sources });
  expect([findings[0].text, again.findings[0].text].map((text) => text.includes('Private'))).toEqual([
    true,
    false,
  ]);
  expect(outcomes(again)).toEqual(findings.map(() => 'exists'));
});
