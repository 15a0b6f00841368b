import { expect, test } from 'vitest';
import { read } from './read-text.ts';

const mentionsIn = async (body) => (await read(`## Fault\n\n${body}\n`, 'notes.md')).findings[0].mentions;

test.each([
  ['[Image: source: ~/My Shots/截图 (1).png]', '~/My Shots/截图 (1).png'],
  ['[Image: source: /tmp/50%20off.png]', '/tmp/50%20off.png'],
  ['![a](shots/a%20b.png "A title")', 'shots/a b.png'],
  ['![a](<shots/a b.png>)', 'shots/a b.png'],
  ['![a](shots/a (2).png)', 'shots/a (2).png'],
  ['![](100%.png)', '100%.png'],
  ['![a](file:///tmp/%C3%BC.png)', '/tmp/ü.png'],
  ['![a][shot]\n\n[Shot]: ./a.png', './a.png'],
  ['<img width=300 data-src="no.png" src=\'a&amp;b.png\'>', 'a&b.png'],
  ['- item\n\n    ![a](nested.png)', 'nested.png'],
])('%j mentions %s', async (body, path) => {
  expect(await mentionsIn(body)).toEqual([path]);
});

test.each([
  '`[Image: source: /tmp/a.png]`',
  '```\n![a](a.png)\n```',
  '    ![a](a.png)',
  '<!-- ![a](a.png) -->',
  '![a](https://example.com/a.png) <img src="//example.com/a.png">',
  ...['<path>', 'PATH', '...', '/path/to/x.png', '$HOME/x.png', '/tmp/{x}.png', '/tmp/<id>/1.png'].map(
    (path) => `[Image: source: ${path}]`,
  ),
])('%j is only text', async (body) => {
  expect(await mentionsIn(body)).toEqual([]);
});

test('each picture goes to the finding that shows it, and a stray one to the first', async () => {
  const { findings, notes } = await read(
    '![](logo.png)\n\n- First\n\n[Image: source: /tmp/1.png]\n\n- Second [Image: source: /tmp/2.png]',
  );
  expect(findings).toMatchObject([
    { title: 'First', mentions: ['/tmp/1.png', 'logo.png'] },
    { title: 'Second', mentions: ['/tmp/2.png'] },
  ]);
  expect(notes).toContain('The image logo.png (line 1) is not in any finding, so it goes to the first.');
});

test('a data URI becomes an embedded file, and leaves the text', async () => {
  const [{ text, embedded }] = (await read('## Fault\n![a](data:image/png;base64,AQID)')).findings;
  expect([...embedded[0].bytes]).toEqual([1, 2, 3]);
  expect(text).toBe(`[Image: ${embedded[0].name}]`);
});
