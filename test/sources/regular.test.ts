import { expect, test } from 'vitest';
import { read, titles } from './read-text.ts';

const faults = (count: number): string[] =>
  Array.from({ length: count }, (_, at) => `Finding ${at} about widget`);
const asSections = (names: string[]): string =>
  names.map((name, at) => `## ${name}\n\nBody ${at}.\n`).join('\n');

test.each([1, 2, 12, 200, 500])('%i sections with a sentence each are all sure findings', async (count) => {
  const { findings, doubts } = await read(asSections(faults(count)), 'notes.md');
  expect([findings.map(({ title }) => title), doubts]).toEqual([faults(count), []]);
});

test('sections may have the level of the title above them', async () => {
  const { findings, doubts } = await read(
    asSections(['Bugs', ...faults(2)]).replaceAll('##', '#'),
    'notes.md',
  );
  expect([findings.map(({ title }) => title), doubts]).toEqual([faults(2), []]);
});

test('a closing summary is no finding, and takes none of the others with it', async () => {
  const { findings } = await read(asSections([...faults(200), 'Summary']), 'notes.md');
  expect(findings.filter(({ doubtful }) => !doubtful).map(({ title }) => title)).toEqual(faults(200));
});

test.each(['~~Lid cracks~~', '[DONE] Lid cracks'])(
  'a file whose only section is "%s" holds no finding',
  async (name) => {
    expect(await read(asSections([name]), 'notes.md')).toMatchObject({ findings: [], doubts: [] });
  },
);

test('a section that says "No action needed." stays in doubt', async () => {
  const text = `${asSections(faults(3))}\n## Lid is heavy\n\nIt weighs 9 kg. No action needed.`;
  const { findings, doubts } = await read(text, 'notes.md');
  expect(findings.filter(({ doubtful }) => !doubtful).map(({ title }) => title)).toEqual(faults(3));
  expect(doubts).toHaveLength(1);
});

test('the bullets under a finding with a bold lead are not ruled to be findings', async () => {
  const text = '**The lock is never released.** A second save hangs.\n\n- Only on Linux\n- Since Monday';
  const { findings, doubts } = await read(text, 'notes.md');
  expect(findings.length === 1 || doubts.length > 0).toBe(true);
});

test('the comments of a script that is pasted into a report are not ruled to be findings', async () => {
  const text =
    '[bug] The kiln log skips a day\n\nProblem\n\nMonday is lost.\n\nSuggested fix\n\n  # Count the days from zero.\n  # Then none is lost.\n  print "$day"';
  expect(await titles(text, 'notes.txt')).toEqual(['[bug] The kiln log skips a day']);
});

test('a regular document can still be corrected', async () => {
  const text = asSections(faults(3));
  expect(await titles(text, 'notes.md', { corrections: { leaveOut: ['1'] } })).toEqual(faults(3).slice(1));
  expect(await titles(text, 'notes.md', { corrections: { join: ['1-11'] } })).toHaveLength(1);
});

test.each([
  ['a report in sections', asSections(['Summary', 'Steps to reproduce', 'Expected', 'Actual'])],
  [
    'a report with sections of its own',
    `# Kiln stops at night\n\n${asSections(['What I tried', 'A second kiln'])}`,
  ],
  [
    'the steps of a report',
    '# Blank screen after login\n\n1. Open the app\n2. Log in as Ana\n3. See a blank screen',
  ],
  ['the cases of a report', 'The upload fails for:\n\n- a large video\n- an empty archive'],
  ['the fields of a report', '# Kiln\n\n| Name | Text |\n|--|--|\n| Severity | High |\n| Version | 2.1 |'],
  [
    'a README',
    `# kilnlog\n\n${asSections(['Installation', 'Getting started', 'Reading a log file', 'License'])}`,
  ],
  [
    'minutes',
    `# Garden club meeting\n\n${asSections(['Shed roof fund', 'Summer open day', 'New water butts'])}`,
  ],
  [
    'minutes that only record decisions',
    '# Board\n\n## Shed roof\nWe agreed to wait.\n\n## Open day\nIt was decided to ask.',
  ],
  ['questions and answers', `# Help\n\n${asSections(['Can I fire glass?', 'Where is the fuse?'])}`],
  [
    'the details of a report',
    '# Draft vanishes overnight\n\n- Happens on Android 14\n- Started with release 2.3',
  ],
  ['a list that is all done', '# Bugs\n\nAll issues have been fixed.\n\n- Lid cracks\n- Glaze runs'],
])('the rule does not split %s into sure findings', async (_, text) => {
  const { findings } = await read(text, 'notes.md');
  expect(findings.filter(({ doubtful }) => !doubtful).length).toBeLessThan(2);
});
