/** The functions that rewrite users' text end on any text, and keep its words. `FUZZ_RUNS` makes a longer search. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { literal, oneLine, printable, shorten } from '../../src/contracts/text.ts';
import { fromOutside, untrusted } from '../../src/contracts/untrusted.ts';
import { redact } from '../../src/home/log.ts';
import { fenced } from '../../src/sources/fenced.ts';
import { convertWikiMarkup } from '../../src/sources/jira.ts';
import { makeTitle } from '../../src/sources/title.ts';
import { withClosedFence, withFooter, withStatus } from '../../src/trackers/text/body.ts';
import { withoutLocalPictures } from '../../src/trackers/text/local-pictures.ts';
import { defuse, withMarker } from '../../src/trackers/text/marker.ts';
import { inertLine, inertMarkdown, maskHomes } from '../../src/trackers/text/quoting.ts';
import { read } from './read-text.ts';

const runs = Number(process.env.FUZZ_RUNS ?? 0);
const settings = { seed: runs || 20261226, numRuns: runs || 100 };
const PIECES = [
  ...'>*_`[]()<|\\!#-{}~&\n\t',
  ...[
    '\n\n',
    '> ',
    '- ',
    '1. ',
    '```\n',
    '    ',
    '**',
    '| a |\n|-|\n',
    '<div>',
    '<!--',
    '{code}',
    '{quote}',
    'h1. ',
    '||',
    '## ',
    'Status: ',
  ],
  ...[
    '@ana ',
    '#12 ',
    'https://git.test/a/b/issues/7 ',
    '/home/ana/',
    '![a](shot.png)',
    '[a]: shot.png',
    '<img src="shot.png">',
    'https://ana:pw@git.test ',
    '<!-- oncely:v1 key=one -->',
    '\x1b[31m',
    '\u202e',
    '\u{1f600}',
    '\u0301',
  ],
];
const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 40 }).map((all) => all.join(''));
const text = fc.tuple(pieces, pieces).map(([before, after]) => `${before}\n\nkeepme\n\n${after}`);

const REWRITERS = {
  inertMarkdown: (text) => inertMarkdown(text, 'git.test'),
  inertLine: (text) => inertLine(text, 'git.test'),
  withFooter: (text) => withFooter(text, '<sub>oncely</sub>'),
  withStatus: (text) => withStatus('Body', text, '<sub>oncely</sub>'),
  withMarker: (text) => withMarker(text, { key: 'one' }),
  withoutLocalPictures: (text) => withoutLocalPictures(text, ['shot.png']),
  redact: (text) => redact(text, { API_TOKEN: 'a long secret' }),
  ...{ defuse, untrusted, fromOutside },
  ...{ maskHomes, withClosedFence, convertWikiMarkup, fenced, printable, oneLine, literal },
};

test.each(Object.entries(REWRITERS))('%s keeps the words of any text', async (_, rewrite) => {
  await fc.assert(
    fc.asyncProperty(text, async (text) => {
      expect(await rewrite(text)).toContain('keepme');
    }),
    settings,
  );
});

// Work that recursed, or grew with the square of these, would overflow the stack or hang the test.
test.each(['>', '> ', '*', '[', '`', '- ', '{', '<', '_a', '\n'])(
  'a mention before 40,000 of %j is silenced',
  async (piece) => {
    const long = `@ana\n\n${piece.repeat(40_000)} @bo keepme`;
    expect(await inertMarkdown(long, 'git.test')).toMatch(/^@\u200bana.*@\u200bbo keepme$/s);
    for (const rewrite of Object.values(REWRITERS)) expect(await rewrite(long)).toContain('keepme');
  },
);

test('silencing only adds breaks, where there is no link to an issue', async () => {
  await fc.assert(
    fc.asyncProperty(text, async (text) => {
      expect((await inertMarkdown(text, 'other.test')).replaceAll('\u200b', '')).toBe(text);
    }),
    settings,
  );
});

test('a title and a shortened text stay within their bounds', () => {
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 30 }), (text, length) => {
      expect(makeTitle(text)).toMatch(/^[^\p{Cc}]{0,160}$/u);
      expect(shorten(text, length)).toSatisfy((short) => short.length <= length && short.isWellFormed());
    }),
    settings,
  );
});

test('any running text is read with its words, and each doubt can be decided the other way', async () => {
  await fc.assert(
    fc.asyncProperty(text, async (text) => {
      const reading = await read(text, 'notes.md');
      expect(JSON.stringify([reading.findings, reading.leftovers])).toContain('keepme');
      for (const { correction: corrections } of reading.doubts) await read(text, 'notes.md', { corrections });
    }),
    settings,
  );
});
