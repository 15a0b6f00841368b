import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeForTerminal } from '../../src/cli/terminal.ts';
import { flushLog, logPath } from '../../src/filing/writing/audit-log.ts';
import { addLine, readLines } from '../../src/store/audit-lines.ts';
import { freshStore } from '../support/store.ts';

const settings = { seed: 20260303, numRuns: 30 };

const ODD = [...'\0\n\r"\\\u001b\u007f\u0085\u009b\u2028\u202e\u2066\ufeff\uffff😀', '\ud800', '\udc00'];
const anyText = fc
  .array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...ODD)), { maxLength: 8 })
  .map((parts) => parts.join(''));
const anyTexts = fc.array(anyText, { minLength: 1, maxLength: 8 });

/** What a crash, a lost disk block or a person can do to the bytes after the first line. */
const anyDamage = fc
  .tuple(
    fc.constantFrom('cut', 'append', 'overwrite', 'zero', 'insert'),
    fc.nat(),
    fc.uint8Array({ minLength: 1 }),
  )
  .map(([how, where, garbage]) => (bytes) => {
    const first = bytes.indexOf('\n') + 1;
    const at = first + (where % (bytes.length - first + 1));
    const [before, after] = [bytes.subarray(0, at), bytes.subarray(at)];
    const parts = {
      cut: [before],
      append: [bytes, garbage],
      overwrite: [before, garbage, after.subarray(garbage.length)],
      zero: [before, Buffer.alloc(garbage.length), after.subarray(garbage.length)],
      insert: [before, garbage, after],
    };
    return Buffer.concat(parts[how]);
  });

let runs = 0;

async function logOf(store, texts) {
  const run = `run-${++runs}`;
  await store.atomically(async () => {
    for (const [key, text] of texts.entries()) await addLine(store, run, String(key), { text });
  });
  await flushLog(store, run);
  const path = logPath(store.home, run);
  return {
    run,
    path,
    damage: (change) => writeFileSync(path, change(readFileSync(path))),
    /** What `oncely log` is given, from this offset on. */
    async read(offset) {
      let text = '';
      for await (const lines of readLines(store, run, offset)) text += lines.map(({ line }) => line).join('');
      return text;
    },
  };
}

const textsIn = (log) =>
  log
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line).text);

test('any text comes back as it was, from the store, the file and the terminal, which obeys none of it', async () => {
  const store = await freshStore();
  await fc.assert(
    fc.asyncProperty(anyTexts, async (texts) => {
      const { path, read } = await logOf(store, texts);
      const printed = escapeForTerminal(await read());
      for (const log of [await read(), readFileSync(path, 'utf8'), printed])
        expect(textsIn(log)).toEqual(texts);
      expect(printed).not.toMatch(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/u);
    }),
    settings,
  );
});

test('a reader that goes on from any offset gets whole lines, and misses none', async () => {
  const store = await freshStore();
  await fc.assert(
    fc.asyncProperty(anyTexts, fc.nat(), async (texts, where) => {
      const { path, read } = await logOf(store, texts);
      const bytes = readFileSync(path);
      const offset = where % (bytes.length + 1);
      expect(await read(offset)).toBe(
        bytes.toString('utf8', bytes.subarray(0, offset).lastIndexOf('\n') + 1),
      );
    }),
    settings,
  );
});

test('torn lines and garbage anywhere after the first line are mended', async () => {
  const store = await freshStore();
  await fc.assert(
    fc.asyncProperty(
      anyTexts,
      fc.array(anyDamage, { minLength: 1, maxLength: 3 }),
      async (texts, damages) => {
        const { run, path, damage } = await logOf(store, texts);
        const whole = readFileSync(path);
        for (const change of damages) damage(change);
        await flushLog(store, run);
        expect(readFileSync(path).equals(whole)).toBe(true);
      },
    ),
    settings,
  );
});

test('a file that starts with anything else is refused and left as it is', async () => {
  const store = await freshStore();
  await fc.assert(
    fc.asyncProperty(anyTexts, fc.nat(40), fc.uint8Array(), async (texts, kept, garbage) => {
      const { run, path, damage } = await logOf(store, texts);
      damage((bytes) => Buffer.concat([bytes.subarray(0, kept), garbage]));
      const foreign = readFileSync(path);
      await expect(flushLog(store, run)).rejects.toMatchObject({ code: 'log_unsafe' });
      expect(readFileSync(path).equals(foreign)).toBe(true);
    }),
    settings,
  );
});

// The log is read 500 lines at a time.
test.each([
  ['a huge line', ['first', ODD.join('').repeat(50_000), 'last']],
  ['many lines', Array.from({ length: 1100 }, (_, n) => `line ${n}`)],
])('a log with %s is mended after all of it has shifted', async (_what, texts) => {
  const store = await freshStore();
  const { run, path, damage, read } = await logOf(store, texts);
  damage((bytes) => Buffer.from(bytes.toString().replace('\n', `\n${' '.repeat(1_000_000)}`)));
  await flushLog(store, run);
  const log = await read();
  expect(readFileSync(path, 'utf8') === log).toBe(true);
  expect(textsIn(escapeForTerminal(log)).every((text, at) => text === texts[at])).toBe(true);
  expect(log.split('\n')).toHaveLength(texts.length + 1);
});
