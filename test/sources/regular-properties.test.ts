import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identity, read } from './read-text.ts';

const settings = { seed: 20261231, numRuns: 60 };

/** Many of these start with a word that also names a section or a finished state. */
const SUBJECTS =
  `Invoice list,Photo upload,The date picker,Map,Summary tab,Overview chart,Fixed toolbar,Done column,Resolved alerts page,
Closed accounts report,Completed orders view,Test plan editor,Notes panel,Background job,Recommendations feed,Steps counter,Expected delivery date,
Environment switcher,Action menu,Meeting invite,High contrast theme,Conclusion slide,Scope picker,Status badge,Duplicate button,Good first issue label`.split(
    /,\s*/,
  );
const FAULTS =
  `ignores the time zone,is empty after a reload,does not show up,flickers,loses its scroll position,needs a keyboard shortcut,
counts deleted rows,crashes on iOS 17,cannot be turned on,overlaps the footer,works only once,gives false positives,shows \`undefined\``.split(
    /,\s*/,
  );
const WHOLE_TITLES =
  `Cannot log in,Slow start,Broken links,Dark mode,Add tests for the parser,Update the references,Fix the login redirect,
Cannot mark a task as DONE,404 on reload,Bug: menu flickers,Anmeldung schlägt fehl,导出速度太慢`.split(
    /,\s*/,
  );
const BODIES = [
  '',
  'It happens every time.',
  'Only on tablets',
  'It started on Monday. Two customers wrote in. Reloading helps.',
  'It does not work as intended.',
  'The first try fails.\nThe second one works.',
  'Support saw it first.\n\nIt may be the cache.',
  '"Done" stays grey.',
  'Severity: low',
];
const PREFACES = [
  '',
  '# Known bugs\n\n',
  '# Allotment app\n\n',
  '# Test results\n\nWe followed the user guide after the meeting.\n\n',
  '# Sprint 14\n\nFound while trying the new build.\n\n',
  '# Things to fix before the launch\n\nThese are not in any order.\n\n',
  'From the test on Tuesday.\n\n',
];

interface Entry {
  title: string;
  body: string;
  isDone: boolean;
}

type Layout = (entries: Entry[]) => string;

const tagged = ({ title, isDone }: Entry): string => (isDone ? `[DONE] ${title}` : title);
const sections =
  (head: (title: string, number: number) => string, gap: string): Layout =>
  (entries) =>
    entries.map((entry, at) => `${head(tagged(entry), at + 1)}${gap}${entry.body}`).join('\n\n');
const list =
  (mark: (number: number) => string, gap: string): Layout =>
  (entries) =>
    entries.map((entry, at) => `${mark(at + 1)} ${tagged(entry)}`).join(gap);
const table =
  (header: string, cells: (title: string, number: number) => string): Layout =>
  (entries) =>
    [
      header,
      header.replace(/[^|]+/g, '---'),
      ...entries.map((entry, at) => cells(tagged(entry), at + 1)),
    ].join('\n');

const LAYOUTS: Record<string, Layout[]> = {
  sections: ['\n', '\n\n'].flatMap((gap) => [
    sections((title) => `## ${title}`, gap),
    sections((title) => `#### ${title}`, gap),
    sections((title, number) => `### ${number}. ${title}`, gap),
    sections((title) => `${title}\n--------`, gap),
  ]),
  lists: ['\n', '\n\n'].flatMap((gap): Layout[] => [
    list(() => '-', gap),
    list(() => '*', gap),
    list((number) => `${number}.`, gap),
    (entries) => entries.map(({ title, isDone }) => `- [${isDone ? 'x' : ' '}] ${title}`).join(gap),
  ]),
  tables: [
    table('| Title |', (title) => `| ${title} |`),
    table('| Issue | Severity |', (title) => `| ${title} | low |`),
    table('| # | Summary | Owner |', (title, number) => `| ${number} | ${title} | Ana |`),
  ],
};

const anyEntry = fc.record({
  title: fc.oneof(
    {
      weight: 4,
      arbitrary: fc
        .tuple(fc.constantFrom(...SUBJECTS), fc.constantFrom(...FAULTS))
        .map((words) => words.join(' ')),
    },
    fc.constantFrom(...WHOLE_TITLES),
  ),
  body: fc.constantFrom(...BODIES),
  isDone: fc.nat(9).map((number) => number === 5),
});
const anyEntries = fc
  .oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 4, max: 30 }), fc.integer({ min: 31, max: 500 }))
  .chain((length) => fc.array(anyEntry, { minLength: length, maxLength: length }));

test.each(Object.entries(LAYOUTS))('regular %s are read completely, with no doubt', async (_, layouts) => {
  const anyForm = fc.tuple(
    fc.constantFrom(...layouts),
    fc.constantFrom(...PREFACES),
    fc.constantFrom('\n', '\r\n'),
  );
  await fc.assert(
    fc.asyncProperty(anyEntries, anyForm, async (entries, [layout, preface, lineEnd]) => {
      const readEntries = (some: Entry[]) =>
        read(`${preface}${layout(some)}\n`.replaceAll('\n', lineEnd), 'notes.md');
      const { findings, doubts } = await readEntries(entries);
      const open = entries.filter(({ isDone }) => !isDone);
      expect(findings.map(({ title }) => title)).toEqual(open.map(({ title }) => title));
      expect(doubts).toEqual([]);

      // The file shrinks to its first open entry, which must stay the same finding.
      if (open.length === 0) return;
      const shrunk = await readEntries(open.slice(0, 1));
      expect([shrunk.findings.map(identity), shrunk.doubts]).toEqual([
        findings.slice(0, 1).map(identity),
        [],
      ]);
    }),
    settings,
  );
});
