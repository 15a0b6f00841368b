import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identity, read } from './read-text.ts';

const settings = { seed: 20260302, numRuns: 150 };
const SHAPES = [
  '',
  '',
  '',
  '@',
  '# @',
  '## @',
  '### 1. @',
  '## Summary',
  '## High',
  '### Steps',
  'Expected: @',
  '1. @',
  '2. @',
  '3) @',
  '- @',
  '  - @',
  '- [ ] @',
  '- [x] @',
  '**@**',
  '**2. @**',
  'Finding 4: @',
  'Minor:',
  'Action items:',
  'Action: @',
  'Attendees: @',
  'Title: @',
  '---',
  '===',
  '```',
  '    @',
  '> @',
  '| Title | Where |\n|--|--|',
  '| @ | x |',
  '<!-- @ -->',
];
const anyDocument = fc
  .array(fc.constantFrom(...SHAPES), { minLength: 1, maxLength: 30, size: 'max' })
  .map((lines) => ['', ...lines, 'end@'].map((line, at) => line.replace('@', `w${at}w`)).join('\n'));

test('every word is in a finding or a leftover, and in no two findings', async () => {
  await fc.assert(
    fc.asyncProperty(anyDocument, async (text) => {
      const { findings, leftovers } = await read(text, 'notes.md');
      for (const word of text.match(/w\d+w/g)) {
        const holders = findings.filter(({ title, text }) => `${title} ${text}`.includes(word));
        expect(holders.length || Number(leftovers.some(({ text }) => text.includes(word))), word).toBe(1);
      }
    }),
    settings,
  );
});

test('line ends change nothing', async () => {
  await fc.assert(
    fc.asyncProperty(anyDocument, fc.constantFrom('\r\n', '\r'), async (text, end) => {
      // The outline refers to the source's own bytes, which differ.
      const { outline: _outline, ...expected } = await read(text, 'notes.md');
      const actual = await read(text.replaceAll('\n', end), 'notes.md');
      expect({ ...actual, outline: undefined }).toEqual(expected);
    }),
    settings,
  );
});

test('any bytes are read, or refused for what they are', async () => {
  await fc.assert(
    fc.asyncProperty(anyDocument, fc.uint8Array(), fc.nat(200), async (text, garbage, at) => {
      const bytes = Buffer.concat([Buffer.from(text.slice(0, at)), garbage, Buffer.from(text.slice(at))]);
      const { code = 'read' } = await read(bytes, 'notes.md').catch((error) => error);
      expect(['read', 'bad_encoding']).toContain(code);
    }),
    settings,
  );
});

test('any text gives one-line titles', async () => {
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'binary' }), anyDocument, async (noise, text) => {
      const { findings } = await read(
        text.replaceAll('w', () => noise.replaceAll('\0', '')),
        'notes.md',
      );
      for (const { title } of findings) expect(title).toMatch(/^[^\p{Cc}]+$/u);
    }),
    settings,
  );
});

const OPENINGS = ['', '# a', '- a', '1. a\n\n', '| Title |\n|-|\n| ', 'Attendees: a\nAction items:\n'];
const FRAGMENTS = [
  ...SHAPES.map((shape) => `${shape}\n`),
  ...' *_`[(<|\\:.\u0301',
  '![a](',
  '<img ',
  '[Image: source: ',
];

/** So long that work which grew with its square would hang the test. It may be past a limit. */
async function readRuns(opening, ...fragments) {
  const runs = fragments.map((fragment) => fragment.repeat(120_000 / fragment.length));
  const result = await read(`${opening}${runs.join('')}\nThe end`, 'notes.md').catch((error) => error);
  if (result instanceof Error) expect(result.code).toBe('too_large');
  else expect(JSON.stringify(result).includes('The end')).toBe(true);
}

test('long runs of anything are read to their end', async () => {
  const fragment = fc.constantFrom(...FRAGMENTS);
  const examples = [OPENINGS[0], OPENINGS.at(-1)].map((opening) => [opening, '---\n', '\n']);
  await fc.assert(fc.asyncProperty(fc.constantFrom(...OPENINGS), fragment, fragment, readRuns), {
    ...settings,
    numRuns: 12,
    examples,
    endOnFailure: true,
  });
});

const STYLES = [
  (n, title) => `### ${n}. ${title}`,
  (n, title) => `## Finding ${n}: ${title}`,
  (n, title) => `## SEC-${n}: ${title}`,
  (n, title) => `**${n}. ${title}**`,
  (n, title) => `${n}. ${title}`,
  (_, title) => `## ${title}`,
];
const BODIES = [
  'It breaks.',
  'File: a.ts\n\nSuggested fix: guard it.',
  'Steps:\n1. Open\n2. Save\n\nExpected: kept',
  'See:\n\n```\n## 1. code\n```',
  'Text.\n\n- one\n- two',
];

test('inserting a finding anywhere changes no other', async () => {
  const bodies = fc.array(fc.constantFrom(...BODIES), { minLength: 3, maxLength: 7 });
  const layout = fc.tuple(
    fc.constantFrom(...STYLES),
    fc.constantFrom('\n\n', '\n\n---\n\n'),
    fc.constantFrom('', '# Audit\n\nOf the shop.\n\n'),
  );
  await fc.assert(
    fc.asyncProperty(bodies, layout, fc.nat(), async (texts, [style, separator, preface], pick) => {
      const all = texts.map((body, at) => ({ title: `Widget w${at}w leaks`, body }));
      const identities = async (items) => {
        const text =
          preface + items.map(({ title, body }, at) => `${style(at + 1, title)}\n\n${body}`).join(separator);
        return (await read(text, 'notes.md')).findings.map(identity);
      };
      const after = await identities(all);
      expect(after).toHaveLength(all.length);
      expect(await identities(all.toSpliced(pick % all.length, 1))).toEqual(
        after.toSpliced(pick % all.length, 1),
      );
    }),
    settings,
  );
});
