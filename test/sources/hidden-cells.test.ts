import { expect, test } from 'vitest';
import { xlsx } from './binary-files.ts';
import { read } from './read-text.ts';

const ALL = { includeHidden: true };
type Edit = (xml: string) => string;

const row =
  (number: number, attributes = 'hidden="1"'): Edit =>
  (xml) =>
    xml.replace(`<row r="${number}"`, `$& ${attributes}`);
const columns =
  (min: number, max: number, attributes = 'hidden="1"'): Edit =>
  (xml) =>
    xml.replace('<sheetData>', `<cols><col min="${min}" max="${max}" ${attributes}/></cols>$&`);
const merge =
  (range: string): Edit =>
  (xml) =>
    xml.replace('</sheetData>', `$&<mergeCells><mergeCell ref="${range}"/></mergeCells>`);
const sheet =
  (name: string, state = 'hidden'): Edit =>
  (xml) =>
    xml.replace(`name="${name}"`, `$& state="${state}"`);
const prefixed: Edit = (xml) =>
  xml.replace(/<(\/?)(?=worksheet|sheetData|row|cols?\b|c\b|is|[tv]>)/g, '<$1x:');
const unnumbered: Edit = (xml) => xml.replace(/ r="\w+"/g, '');

const workbook = (sheets: Record<string, unknown[][]>, ...edits: Edit[]) =>
  xlsx(sheets, (xml) => edits.reduce((edited, edit) => edit(edited), xml));

/** Reads a workbook, and checks that nothing of the reading holds the word "private". */
async function readShown(bytes: Uint8Array, options = {}) {
  const reading = await read(bytes, 'f.xlsx', options);
  expect(JSON.stringify(reading)).not.toMatch(/private/i);
  return reading;
}

const BUGS = [
  ['Title', 'Details'],
  ['Slow start', 'Ten seconds'],
  ['Private fault', 'Private details'],
  ['Wrong total', 'Add two'],
];

test.each([
  ['hidden or filtered', [row(3)]],
  ['hidden by LibreOffice', [row(2, 'hidden="false"'), row(3, 'hidden="true"')]],
  ['of no height', [row(2, 'ht="15"'), row(3, 'ht="0" customHeight="1"')]],
  ['in a collapsed group', [row(3, "outlineLevel='1' hidden = '1'"), row(4, 'collapsed="1"')]],
  ['hidden in a sheet with prefixes', [row(3), prefixed]],
  ['hidden in a sheet without addresses', [row(3), unnumbered]],
])('a row that is %s is left out and counted', async (_, edits) => {
  const bytes = workbook({ Bugs: BUGS }, ...edits);
  expect(await readShown(bytes)).toMatchObject({
    findings: [{ place: 'row 2' }, { place: 'row 4' }],
    notes: ['Left out as hidden: 1 row. To read hidden content too, use --include-hidden.'],
    doubts: [],
    hasHiddenParts: true,
  });
  const whole = await read(bytes, 'f.xlsx', ALL);
  expect(whole).toEqual(await read(workbook({ Bugs: BUGS }), 'f.xlsx'));
  expect(whole.hasHiddenParts).toBeUndefined();
});

test.each([
  ['hidden', [columns(2, 3)]],
  ['hidden by LibreOffice', [columns(2, 3, 'collapsed="false" hidden="true" width="11.5"')]],
  ['of no width', [columns(2, 3, 'width="0" customWidth="1"')]],
  ['in a collapsed group', [columns(2, 3, 'outlineLevel="1" hidden="1"'), columns(4, 4, 'collapsed="1"')]],
  ['hidden in a sheet with prefixes', [columns(2, 3), prefixed]],
])('columns that are %s are left out and counted', async (_, edits) => {
  const rows = [
    ['Title', 'Private notes', 'Labels', 'Details'],
    ['Slow start', 'private', 'private', 'Ten seconds'],
  ];
  expect(await readShown(workbook({ Bugs: rows }, ...edits))).toMatchObject({
    findings: [{ title: 'Slow start', text: 'Ten seconds', labels: [] }],
    notes: [expect.stringContaining('2 columns')],
  });
});

test('hidden rows and columns that are empty are not mentioned', async () => {
  const reading = await read(workbook({ Bugs: [...BUGS, []] }, row(5), columns(3, 16384)), 'f.xlsx');
  expect(reading).toEqual(await read(workbook({ Bugs: BUGS }), 'f.xlsx'));
});

test.each(['hidden', 'veryHidden'])('a %s sheet is read only on request, and is not named', async (state) => {
  const sheets = {
    Private: [
      ['ID', 'Title'],
      ['F-1', 'Private fault'],
    ],
    Bugs: [
      ['ID', 'Title'],
      ['F-1', 'Slow start'],
    ],
  };
  const bytes = workbook(sheets, sheet('Private', state));
  const shown = await readShown(bytes);
  expect(shown).toMatchObject({ notes: [expect.stringContaining('1 sheet')], hasHiddenParts: true });
  // The visible finding keeps its ID, although the hidden sheet repeats it.
  expect((await read(bytes, 'f.xlsx', ALL)).findings).toEqual([
    expect.objectContaining({ title: 'Private fault', place: 'Private, row 2' }),
    ...shown.findings,
  ]);
});

test('a hidden ID is left out, and a hidden state only says whether the finding is closed', async () => {
  const rows = [
    ['Title', 'ID', 'Status'],
    ['Slow start', 'private-1', 'Done'],
    ['Wrong total', 'private-2', 'Private review'],
  ];
  const { findings } = await readShown(workbook({ Bugs: rows }, columns(2, 3)));
  expect(findings.map(({ closed }) => closed)).toEqual([true, undefined]);
});

test('a cell that its number format or a merged cell hides is left out', async () => {
  const rows = [
    ['Title', 'Details', 'More'],
    ['Slow start', 'Ten seconds', 'Private remark'],
    ['Wrong total', 'Private details', 'Add two'],
  ];
  const blank: Edit = (xml) =>
    xml
      .replace('<cellXfs>', '<numFmts><numFmt numFmtId="164" formatCode=";;;"/></numFmts>$&')
      .replace('</cellXfs>', '<xf numFmtId="164"/>$&')
      .replace('r="B3"', '$& s="2"');
  expect(await readShown(workbook({ Bugs: rows }, merge('B2:C2'), blank))).toMatchObject({
    findings: [{ text: 'Ten seconds' }, { text: '**More:** Add two' }],
    notes: [expect.stringContaining('2 cells')],
  });
});

test('a merged cell is read as long as a part of it is visible', async () => {
  const rows = [
    ['Priority', 'Title', 'Details'],
    ['High', 'Private fault', 'Private details'],
    ['', 'Wrong total', 'Private step'],
    ['', '', 'Pay'],
  ];
  const bytes = workbook({ Bugs: rows }, row(2), row(3), merge('A2:A4'), merge('B3:B4'));
  expect(await readShown(bytes)).toMatchObject({
    findings: [{ title: 'Wrong total', text: 'Pay', priority: 'high', place: 'row 3' }],
    doubts: [],
  });
  const covered = workbook(
    { Bugs: [...BUGS.slice(0, 3), ['', 'Private too']] },
    row(3),
    row(4),
    merge('A3:A4'),
  );
  expect((await readShown(covered)).findings).toHaveLength(1);
});

test("a finding's place includes its hidden steps, and a hidden finding's steps join no other", async () => {
  const rows = [
    ['ID', 'Title', 'Step'],
    ['1', 'Slow start', 'Open it'],
    ['', '', 'Private step'],
    ['', '', 'Wait'],
    ['', '', 'Private step'],
    ['2', 'Private fault', 'Private step'],
    ['', '', 'Pay'],
  ];
  expect(await readShown(workbook({ Bugs: rows }, row(3), row(5), row(6)))).toMatchObject({
    findings: [{ place: 'row 2 to row 5', text: '**Step:** Open it\n\n**Step:** Wait' }],
    leftovers: [{ place: 'row 7', text: 'Pay' }],
  });
});

test('hidden cells are in no leftover', async () => {
  const sheets = {
    Bugs: [['Made by QA'], ['Private remark'], ...BUGS.slice(0, 2)],
    Cover: [['Round 2'], ['Private']],
  };
  expect((await readShown(workbook(sheets, row(2)))).leftovers).toMatchObject([
    { text: 'Made by QA' },
    { text: 'Round 2' },
  ]);
});

test.each([
  ['only sheet is', [sheet('Bugs')], 'nothing to file that is visible'],
  ['columns are all', [columns(1, 16384)], 'nothing to file that is visible'],
  ['findings are all', [row(2), row(3), row(4)], 'nothing to file that is visible'],
  ['title column is', [columns(1, 1), row(3)], 'no title column'],
])('a workbook whose %s hidden is refused with the way to read it', async (_, edits, words) => {
  const { code, message } = await read(workbook({ Bugs: BUGS }, ...edits), 'f.xlsx').catch((error) => error);
  expect(code).toBe('bad_source');
  expect(message).toMatch(new RegExp(`${words}.*--include-hidden`));
  expect(message).not.toMatch(/private/i);
});

test('a set whose rows are all filtered out is empty, and says that it has hidden parts', async () => {
  const bytes = workbook({ Bugs: BUGS }, row(2), row(3), row(4));
  expect(await readShown(bytes, { mayBeEmpty: true })).toMatchObject({ findings: [], hasHiddenParts: true });
});
