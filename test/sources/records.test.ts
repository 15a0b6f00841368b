import { describe, expect, test } from 'vitest';
import { identity, read, titles } from './read-text.ts';

describe('JSON', () => {
  test.each([
    '[{"title":"A","body":"x"},{"Title":"B"}]',
    '{"findings":[{"summary":"A","description":"x"},{"title":"B"}]}',
    '{"title":"A","text":"x"}\n\n{"title":"B"}\n',
  ])('reads %j from stdin', async (text) => {
    expect((await read(text)).findings).toMatchObject([{ title: 'A', text: 'x' }, { title: 'B' }]);
  });

  test.each(['[bug] it fails', '{"ok":false} is all that the API says', '[1] A footnote'])(
    'takes %j for text',
    async (text) => {
      expect((await read(text)).format).toBe('markdown');
    },
  );

  test('reads data inside a code fence', async () => {
    expect(await titles('```json\n[{"title":"A"}]\n```\n', 'f.json')).toEqual(['A']);
    expect(await titles('```csv\ntitle,body\nA,x\n```', 'f.csv')).toEqual(['A']);
  });

  test("reads a tracker's export", async () => {
    const issue = {
      id: 'I_1',
      title: 'A',
      body: 'x',
      state: 'CLOSED',
      labels: [{ name: 'ui, web' }],
      assignees: [{ login: 'dev', name: 'D' }],
      milestone: { title: 'v2' },
      attachments: ['a.png'],
    };
    expect((await read(JSON.stringify(issue))).findings).toMatchObject([
      {
        id: 'I_1',
        text: 'x',
        closed: true,
        labels: ['ui, web'],
        assignees: ['dev'],
        milestone: 'v2',
        mentions: ['a.png'],
      },
    ]);
  });

  test("reads oncely's own output as the same findings", async () => {
    const { findings } = await read('## A\nx\n## B\ny');
    const output = {
      findings: findings.map(({ title, text, labels, place }) => ({
        title,
        text,
        labels,
        place,
        attachments: [],
        action: 'create',
      })),
    };
    expect((await read(JSON.stringify(output))).findings.map(identity)).toEqual(findings.map(identity));
  });

  test('a bad line is left over, and broken JSON names its line', async () => {
    expect(await read('{"title":"A"}\n{"title":\n{"body":"x"}\n{"title":"B"}', 'f.jsonl')).toMatchObject({
      findings: [{ title: 'A' }, { title: 'B' }],
      leftovers: [{ place: 'line 2' }, { place: 'line 3' }],
      notes: ['Left out: line 2 is not valid JSON.', expect.stringContaining('line 3 has no title')],
    });
    await expect(read('[\n{"title":"A"}\n{"title":"B"}]', 'f.json')).rejects.toThrow('at line 3');
  });

  test('findings that share an ID stay apart', async () => {
    const { findings } = await read('[{"id":1,"title":"A"},{"id":1,"title":"B"},{"id":2,"title":"C"}]');
    expect(findings.map(({ id }) => id)).toEqual([undefined, undefined, '2']);
  });
});

describe('CSV', () => {
  test.each([
    'Title,Body,Labels\nA,x,"ui,web"\nB,,',
    'SUMMARY;description;Tags\r\nA; x; ui|web\r\n;;\r\nB',
    'sep=;\ntitle;body;labels\nA;x;"ui;web"\nB;;',
    'Labels\tTitle\tBody\tLabels\nui\tA\tx\tweb\n\tB\t\t',
    'Summary,,\nExported 3 May,,\n\ntitle,body,labels\nA,x, "ui, web"\nB,,',
  ])('reads %j', async (text) => {
    expect((await read(text, 'LIST.CSV')).findings).toMatchObject([
      { title: 'A', text: 'x', labels: ['ui', 'web'] },
      { title: 'B', labels: [] },
    ]);
  });

  test('other columns go into the body, and a row number is no part of a finding', async () => {
    const row = async (number) =>
      (await read(`#,Title,Area,Status,Priority\n${number},A,Cart,Done,1`, 'f.csv')).findings[0];
    expect(await row(1)).toMatchObject({
      text: expect.stringContaining('**Area:** Cart'),
      closed: true,
      priority: 'P1',
    });
    expect(identity(await row(1))).toBe(identity(await row(2)));
  });

  test('a bad row spoils only itself', async () => {
    const { findings, leftovers } = await read(
      'title,body\nA,27" screen\nB,"never closed\nC,"two\nlines"\n,no title\nD,x,y\nE,',
      'f.csv',
    );
    expect(findings.map(({ title, text }) => [title, text])).toEqual([
      ['A', '27" screen'],
      ['C', 'two\nlines'],
      ['E', ''],
    ]);
    expect(leftovers.map(({ place }) => place)).toEqual(['row 3', 'row 5', 'row 6']);
  });

  test('a single column keeps its commas', async () => {
    expect(await titles('Title\nSlow, then stuck', 'f.csv')).toEqual(['Slow, then stuck']);
  });

  test('map names the columns, and a missing title says how', async () => {
    const text = 'Thing,Kind\nA,bug';
    await expect(read(text, 'f.csv')).rejects.toThrow(
      'Its columns are: Thing, Kind. Name one with --map title=COLUMN',
    );
    expect(await titles(text, 'f.csv', { map: { title: 'thing' } })).toEqual(['A']);
    await expect(read(text, 'f.csv', { map: { title: 'Nope' } })).rejects.toThrow('"Nope"');
  });
});

describe('SARIF', () => {
  const at = (startLine) => [
    { physicalLocation: { artifactLocation: { uri: 'src/a.ts' }, region: { startLine } } },
  ];
  const rules = [{ id: 'R1', messageStrings: { m: { text: 'Unused {0} in {{block}}' } } }];
  const log = (...results) =>
    read(
      JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'lint', rules } }, results }] }),
    );
  const result = (line, more) => ({
    ruleId: 'R1',
    level: 'error',
    message: { id: 'm', arguments: ['x'] },
    locations: at(line),
    ...more,
  });

  test('a result is the same finding after its line moves', async () => {
    const [before] = (await log(result(3))).findings;
    expect(before).toMatchObject({
      title: 'Unused x in {block} (src/a.ts)',
      priority: 'high',
      text: expect.stringContaining('src/a.ts:3'),
    });
    expect(identity((await log(result(9))).findings[0])).toBe(identity(before));
  });

  test('fingerprints tell like results apart, and without them one finding lists each place', async () => {
    const printed = await log(
      result(3, { fingerprints: { v1: 'a' } }),
      result(9, { fingerprints: { v1: 'b' } }),
    );
    expect(printed.findings.map(({ id }) => id)).toEqual(['lint R1 v1=a', 'lint R1 v1=b']);
    expect((await log(result(3), result(9))).findings).toMatchObject([
      { text: expect.stringMatching(/a\.ts:3.*a\.ts:9/s) },
    ]);
  });

  test('suppressed and absent results are counted', async () => {
    const reading = await log(
      result(1, { suppressions: [{}] }),
      result(2, { baselineState: 'absent' }),
      result(3, { suppressions: [{ status: 'rejected' }] }),
    );
    expect(reading).toMatchObject({
      findings: [{ place: 'result 3' }],
      notes: ['Left out 1 suppressed result.', 'Left out 1 absent result.'],
    });
  });
});
