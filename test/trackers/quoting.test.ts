import { expect, test } from 'vitest';
import { buildDraft } from '../../src/filing/writing/draft.ts';
import { inertLine, inertMarkdown, maskHomes } from '../../src/trackers/text/quoting.ts';

const visible = (text) => text.replaceAll('\u200b', '·');

test.each([
  ['@ana, (@org/team) and _@bo_', '@·ana, (@·org/team) and _@·bo_'],
  ['fixes #12, acme/shop#3, GH-4 and gh-5', 'fixes #·12, acme/shop#·3, GH-·4 and gh-·5'],
  ['!12 and acme/shop!3', '!·12 and acme/shop!·3'],
  ['&#64;ana and &num;12', '&#64;·ana and &num;·12'],
  ['@&#97;na, #&#49;2 and GH\\-4', '@·&#97;na, #·&#49;2 and GH\\-·4'],
  ['`@code` but @ana', '`@code` but @·ana'],
  ['a lone ` before @ana\n\nand ` after', 'a lone ` before @·ana\n\nand ` after'],
  ['<div>\n`@ana`\n</div>', '<div>\n`@·ana`\n</div>'],
  ['| a | b |\n|-|-|\n| `x | @ana` |', '| a | b |\n|-|-|\n| `x | @·ana` |'],
  ['- item\n\n    @ana', '- item\n\n    @·ana'],
  ['See https://git.test/a/b/issues/7.', 'See `https://git.test/a/b/issues/7`.'],
  [
    '[it](https://git.test/a/b/pulls/7) <https://git.test/a/b/issues/8>',
    '[it] (`https://git.test/a/b/pulls/7`) `https://git.test/a/b/issues/8`',
  ],
])('silences %j', async (text, quiet) => {
  expect(visible(await inertMarkdown(text, 'git.test'))).toBe(quiet);
});

test.each([
  '```java\n@Override // #12\n```',
  '> ~~~\n> @ana\n> ~~~',
  'Code:\n\n    @decorator',
  'ana@example.org, &#169;, #1a2b3c, # 12, wow!1 and [top](#1-intro)',
  'https://blog.test/@ana/post#12 and https://other.test/a/b/issues/7',
])('leaves %j alone', async (text) => {
  expect(await inertMarkdown(text, 'git.test')).toBe(text);
});

test('a link to an issue on github.com stays a link, but one that leaves no trace', async () => {
  expect(await inertMarkdown('[it](https://github.com/a/b/pull/7#top)', 'github.com')).toBe(
    '[it](https://redirect.github.com/a/b/pull/7#top)',
  );
});

test("a sheet's name in the footer mentions nobody", () => {
  const lists = { labels: [], assignees: [], attachments: [] };
  const finding = {
    title: 'A',
    text: '',
    source: 'a.xlsx',
    place: 'For @ana #2, row 3',
    fingerprints: {},
    ...lists,
  };
  expect(visible(buildDraft([finding], 'run', 'create', false).footer)).toContain('For @·ana \\#·2, row 3');
});

test('a title has no code', () => {
  expect(visible(inertLine('`@ana` broke #12', 'git.test'))).toBe('`@·ana` broke #·12');
});

test.each([
  ['at /home/ana/app/x.ts:3', 'at ~/app/x.ts:3'],
  ['"/Users/ana.b/Library"', '"~/Library"'],
  ['C:\\Users\\Ana Bell\\app', '~\\app'],
  ['"C:\\\\Users\\\\ana\\\\app"', '"~\\\\app"'],
  ['/mnt/c/Users/ana/app and /root/.ssh', '~/app and ~/.ssh'],
  ['file:///home/ana/a.png', 'file://~/a.png'],
  ['cd /data/people/me; ls /data/people/meg', 'cd ~; ls /data/people/meg'],
  ['https://shop.test/home/news/today, src/home/page/x and GET /home/news', undefined],
])('masks home folders in %j', (text, masked = text) => {
  expect(maskHomes(text, '/data/people/me')).toBe(masked);
});
