import { describe, expect, test } from 'vitest';
import { fingerprintsToLocate } from '../../src/filing/identity/recognise.ts';
import { keepNothing } from '../../src/filing/intake/files.ts';
import { readInput } from '../../src/filing/intake/read-sources.ts';
import { planWrite } from '../../src/filing/writing/planned-write.ts';
// The titles and fingerprints are those that a build of 0.1.0 gave these texts.
import CASES from './read-by-0.1.0.json' with { type: 'json' };

async function plans(file, text, filed, { origin, state }) {
  const sources = [{ name: file, bytes: [Buffer.from(text)], origin }];
  const { findings } = await readInput({ cwd: '/', sources, settings: {} }, keepNothing);
  const wanted = new Set(fingerprintsToLocate(findings));
  const located = filed.flatMap(({ fingerprints }, at) =>
    fingerprints.filter((one) => wanted.has(one)).map((one) => [one, { number: at + 1, url: '', state }]),
  );
  return findings.map((finding) => planWrite(finding, [], undefined, new Map(located)));
}

describe.each(CASES)('what 0.1.0 filed with $name', ({ file, text, filed, actions }) => {
  test.each([
    ['from the same file', { origin: `kiln/${file}`, state: 'open' }],
    ['from stdin, after the issues were closed', { state: 'closed' }],
  ])('gets no second issue %s', async (_, how) => {
    expect(await plans(file, text, filed, how)).toMatchObject(
      actions.map((action, at) => ({ action, issue: { number: at + 1 } })),
    );
  });
});

test('changed text under a former title is a comment, and other text is a new issue', async () => {
  const { file, text, filed } = CASES[1];
  const changed = `${text.replace('dropped', 'logged twice')}3. **\`door.go\` line 9:** the latch is never read.\n`;
  const actions = await plans(file, changed, filed, { origin: `kiln/${file}`, state: 'open' });
  expect(actions.map(({ action }) => action)).toEqual(['none', 'comment', 'create']);
});
