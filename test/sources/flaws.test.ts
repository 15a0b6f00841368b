import { describe, expect, test } from 'vitest';
import type { Reading } from '../../src/sources/reading.ts';
import { read } from './read-text.ts';

const held = ({ findings }: Reading): string[] =>
  findings.filter(({ doubtful }) => doubtful).map(({ title }) => title);
const titlesOf = ({ findings }: Reading): string[] => findings.map(({ title }) => title);
const listWith = (line: string): string => `# To do\n\n- Lid cracks\n- ${line}\n- Glaze runs`;

/** Reads the text again as it is read after a person approved its first reading. */
async function readApproved(text: string): Promise<Reading> {
  const { doubted = [] } = await read(text, 'notes.md');
  return read(text, 'notes.md', { remembered: { pins: {}, accepted: doubted } });
}

describe('a title', () => {
  test.each([
    'The secretary will',
    'The kiln should not',
    'Order more clay and',
    'Ask the landlord about',
    'The timer stops in',
    'Replace the',
    'When the door is open,',
    'We agreed on the following:',
    'Front end:',
    'and then the fuse blows',
    'The fan stops when the door\n  is opened twice',
    'None',
    'https://example.com/kilns',
  ])('such as %j is a doubt', async (line) => {
    const reading = await read(listWith(line), 'notes.md');
    expect(held(reading)).toEqual([reading.findings[1]?.title]);
    expect(reading.doubts).toMatchObject([{ message: expect.stringContaining('--leave-out 4') }]);
  });

  test.each([
    'Cannot log in',
    'Sidebar does not show up',
    'Users stay signed in',
    'Dark mode cannot be turned on',
    'Export works but import does not',
    'Say what the red light is for',
    'Shrinkage is not accounted for',
    'Fall back to plan A',
    'Book the hall for May',
    'Support `if`',
    'fix the door',
    'Investigate the fan:\n  it rattles',
  ])('such as %j is no doubt', async (line) => {
    expect((await read(listWith(line), 'notes.md')).doubts).toEqual([]);
  });

  test.each([
    '## Lid cracks\n\nOn cooling.\n\n## The secretary will\n\nAsk around.',
    '| Issue |\n|--|\n| Lid cracks |\n| The secretary will |',
    'The secretary will',
  ])('that is a fragment is a doubt in %j', async (text) => {
    expect(held(await read(text, 'notes.md'))).toEqual(['The secretary will']);
  });

  test('that goes on from the paragraph above is a doubt', async () => {
    const text = 'The lid cracks when it is taken off the\n\nkiln before it has cooled.';
    const { doubts } = await read(text, 'notes.md', { corrections: { split: ['1-3'] } });
    expect(doubts.at(-1)?.message).toContain('starts in the middle of a sentence');
  });

  test('is in doubt no more once it is approved or left out', async () => {
    const text = listWith('The secretary will');
    const approved = await readApproved(text);
    expect([approved.findings.length, held(approved), approved.doubts]).toEqual([3, [], []]);
    const corrections = (await read(text, 'notes.md')).doubts[0]?.correction;
    const corrected = await read(text, 'notes.md', { corrections });
    expect([titlesOf(corrected), corrected.doubts]).toEqual([['Lid cracks', 'Glaze runs'], []]);
  });
});

describe('a block that is never closed', () => {
  const TITLES = ['Lid cracks', 'Timer stops early', 'Glaze runs', 'Door sticks', 'Fan is too loud'];
  const write = (...bodies: string[]): string =>
    TITLES.map((title, at) => `## ${title}\n\nIt was seen twice.\n\n${bodies[at] ?? ''}\n`).join('\n');

  test.each([
    ['at the last fence', ['```js\nheat();']],
    ['with tildes', ['~~~\nheat();']],
    ['with a shorter fence at its end', ['````\nheat();\n```']],
    ['with a comment in it', ['```sh\nheat\n\n# then wait\nsleep 9']],
    ['before a block with a language', ['```js\nheat();', '', '```js\ncool();\n```']],
    ['before bare blocks', ['```\nheat();', '```\ncool();\n```', '', '```\nopen();\n```']],
    ['that is a comment', ['<!-- ask Ana']],
    ['that is a pre element', ['<pre>\nheat();']],
  ])('%s hides no heading, and is a doubt', async (_, bodies) => {
    const reading = await read(write(...bodies), 'notes.md');
    expect([titlesOf(reading), held(reading)]).toEqual([TITLES, ['Lid cracks']]);
    expect(reading.doubts).toMatchObject([
      { place: 'line 5', message: expect.stringContaining('never closed') },
    ]);
  });

  test('is found twice where two closing lines were forgotten', async () => {
    const reading = await read(
      write('```\na();', '```\nb();\n```', '```\nc();', '```\nd();\n```'),
      'notes.md',
    );
    expect([titlesOf(reading), held(reading)]).toEqual([TITLES, ['Lid cracks', 'Glaze runs']]);
  });

  test('hides no numbered finding', async () => {
    const reading = await read(
      '1. Lid cracks\n\n```\nheat();\n\n2. Glaze runs\n\n3. Door sticks',
      'notes.md',
    );
    expect([titlesOf(reading), held(reading)]).toEqual([
      ['Lid cracks', 'Glaze runs', 'Door sticks'],
      ['Lid cracks'],
    ]);
  });

  test('is not seen in a closed block that shows headings', async () => {
    const reading = await read(
      write('```\nIntro\n\n## Sample\n\nText\n```', '```\ncool();\n```'),
      'notes.md',
    );
    expect([titlesOf(reading), reading.doubts]).toEqual([TITLES, []]);
  });

  test('is in doubt no more once it is approved', async () => {
    const approved = await readApproved(write('```js\nheat();'));
    expect([titlesOf(approved), held(approved), approved.doubts]).toEqual([TITLES, [], []]);
  });

  test('is named in a note under --level', async () => {
    const { findings, notes, doubts } = await read(write('```js\nheat();'), 'notes.md', { level: 2 });
    expect([findings.length, doubts]).toEqual([TITLES.length, []]);
    expect(notes.join()).toContain('at line 5 is never closed');
  });
});
