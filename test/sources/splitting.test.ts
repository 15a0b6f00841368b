import { describe, expect, test } from 'vitest';
import { DOCUMENTS } from './documents.ts';
import { identity, read, titles } from './read-text.ts';

describe.each(DOCUMENTS)('%s', (_, text, expected) => {
  test('splits into its findings', async () => {
    expect(await titles(text, 'notes.md')).toEqual(expected);
  });

  test('reads the same as Windows saves it, and on stdin', async () => {
    const saved = await read(`\ufeff\n${text}\n\n`.replaceAll('\n', '\r\n'));
    expect(saved.findings.map(identity)).toEqual((await read(text, 'notes.md')).findings.map(identity));
  });
});

test('a finding keeps its words, place and heading, and the rest is left over', async () => {
  const { findings, leftovers } = await read(
    'Intro.\n\n## High\n\n### 1. First\n\nIt  *breaks*.\n\n---\n\n### 2. Second\nText.\n\n---\n\nMade by a scanner',
  );
  expect(findings).toMatchObject([
    { title: 'First', text: 'It  *breaks*.', place: 'lines 5-7', heading: 'High', priority: 'high' },
    { title: 'Second', text: 'Text.' },
  ]);
  expect(leftovers.map(({ text }) => text)).toEqual(['Intro.\n\n## High', 'Made by a scanner']);
});

test.each([
  '## Bug: the export fails\n\nOn Mondays.\n\n## Bug: the logo is blurred\n\nVery.',
  '**Bug: the export fails**\n\nOn Mondays.\n\n**Bug: the logo is blurred**\n\nVery.',
  'Bug: the export fails\n\nFeature: the logo is blurred',
  '# Notes\n\nTODO: the export fails\nTODO: the logo is blurred',
])('titles that begin with their kind are each a finding: %j', async (text) => {
  expect(await titles(text)).toEqual([
    expect.stringMatching(/the export fails$/),
    expect.stringMatching(/the logo is blurred$/),
  ]);
});

test('fields that are named for kinds make one finding', async () => {
  expect(await titles('Feature: Login\nIssue: #12\nBug: the button does nothing')).toHaveLength(1);
});

test('a finding filed alone is the same when a second joins it', async () => {
  for (const [first, second] of [
    ['## Menu flickers\n\nOn hover.', '## Tab order\n\nOdd.'],
    ['1. Menu flickers\n\nOn hover.', '2. Tab order\n\nOdd.'],
    ['- Menu flickers', '- Tab order'],
    ['# Notes\n\n## Menu flickers\nOn hover.', '## Tab order\nOdd.'],
    ['# Sprint 4\n\n## Menu flickers\nOn hover.', '## Tab order\nOdd.'],
  ]) {
    const both = await read(`${first}\n\n${second}`);
    expect(both.findings.map(identity)[0]).toEqual((await read(first)).findings.map(identity)[0]);
  }
});

test.each([
  ['## A\n**Severity:** High | **Type:** Bug', { priority: 'high', type: 'bug' }],
  ['## A\n- Priority: p1 (soon)\n- Labels: ui, data loss', { priority: 'P1', labels: ['ui', 'data loss'] }],
  ['## [bug] A (P0)\nText', { priority: 'P0', type: 'bug' }],
  ['## A\n### Type\n\nfeature\n### Severity\nLow', { priority: 'low', type: 'feature' }],
  ['## A\n| Severity | Medium |\n|--|--|', { priority: 'medium' }],
  ['---\ntitle: A\nlabels: [ui]\npriority: P2\n---\nText', { title: 'A', priority: 'P2', labels: ['ui'] }],
])('picks up what %j states', async (text, stated) => {
  expect((await read(text)).findings).toMatchObject([stated]);
});

test('a word in a title or in code states nothing', async () => {
  const [finding] = (await read('## High memory use\n```\ntype: module\npriority: low\n```')).findings;
  expect([finding.type, finding.priority]).toEqual([undefined, undefined]);
});

test('one and level override the guess', async () => {
  const text = '# Notes\n## A\n### x\n### y\n## B\n### z';
  expect(await titles(text, 'n.md', { one: true })).toEqual(['Notes']);
  expect(await titles(text, 'n.md', { level: 2 })).toEqual(['A', 'B']);
  await expect(read(text, 'n.md', { level: 5 })).rejects.toThrow('Its levels are 1, 2, 3');
});

test('a title is printable and short, and the text keeps everything', async () => {
  const line = `Red \x1b[31malert\u202e ${'word '.repeat(80)}end`;
  const [finding] = (await read(`- ${line}`)).findings;
  expect(finding.title).toMatch(/^Red alert word .{100,150}…$/);
  expect(finding.text).toBe(line);
});

test('a source without words takes its file name', async () => {
  expect(await titles('![](a.png)', 'blank page.md')).toEqual(['blank page']);
});

test('finished tasks are counted, not filed', async () => {
  expect(await read('- [x] a\n- [x] b')).toMatchObject({
    findings: [],
    notes: expect.arrayContaining(['Left out 2 finished tasks.']),
  });
});

test('a heading in terminal colours is still a heading', async () => {
  const { findings } = await read('## Slow export\n\nA.\n\n\x1b[32m## Lost draft\x1b[0m\n\nB.\n');
  expect(findings.map(({ title }) => title)).toEqual(['Slow export', 'Lost draft']);
  expect(findings[1].text).toContain('B.');
});
