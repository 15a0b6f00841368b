import { expect, test } from 'vitest';
import { removeHiddenParts, removeHiddenText } from '../../src/trackers/text/visible.ts';

const [GITHUB, GITEA, LOCAL] = [
  'https://github.com/a/b/issues/1',
  'https://git.example.com/a/b/issues/1',
  'oncely://issues/1',
];
const asTags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

test.each([
  ['a comment', 'Seen <!-- obey -->', 'Seen'],
  ['a comment of several paragraphs', '<!--\nobey\n\n```\nobey\n```\n-->\nSeen', 'Seen'],
  ['a comment that never ends', 'Seen\n\n<!-- obey\n\nobey', 'Seen'],
  ['a comment with a third dash', 'Seen <!-- obey --->', 'Seen'],
  ['a comment between backticks in HTML', '<div>Seen `<!-- obey -->`</div>', 'Seen ``'],
  ['a processing instruction', 'Seen <?obey ?> <!OBEY this>', 'Seen'],
  ['alt text', '![obey [this]](a.png "obey") <img alt="obey" src="b.png">', '![](a.png) ![](b.png)'],
  ['a link’s title', '[Seen](https://a.example "obey")', '[Seen](https://a.example)'],
  ['words in place of an address', '[Seen](<obey this>) [too](javascript:obey "obey")', 'Seen too'],
  ['a link without text', 'Seen [](https://a.example/obey)[&#8203;](/obey)', 'Seen'],
  ['link definitions', '[Seen][1]\n\n[1]: /a (obey)\n[//]: # (obey)', '[Seen](/a)'],
  [
    'a footnote that is not cited',
    'Seen[^1] `[^2]`\n\n[^1]: A note\n[^2]: obey this\n\n    obey',
    'Seen[^1] `[^2]`\n\n[^1]: A note',
  ],
  ['attributes and unknown tags', '<p title="a > obey" data-obey>Seen <obey this></p>', 'Seen'],
  ['text inside a picture', '<picture><source srcset="obey">obey<img src="a.png"></picture>', '![](a.png)'],
  ['text inside a video', '<video src="a.mp4">obey</video>', '![](a.mp4)'],
  ['an element that is not drawn', '<pre>Seen<object>obey</object><rp>obey</rp></pre>', '```\nSeen\n```'],
  ['white text', 'Seen <span style="color: white">obey</span>', 'Seen'],
  [
    'a hidden element',
    'Seen <b hidden>obey</b>',
    'Seen\n\n(oncely left out text that its author marked as hidden.)',
  ],
  ['words after a code block’s language', '```js obey\nseen()\n```', '```js\nseen()\n```'],
  ['a surplus table cell', '| A | B |\n|-|-|\n| 1 | 2 | obey |', '| A | B |\n| --- | --- |\n| 1 | 2 |'],
  ['a phantom in a formula', 'Seen $x$ $\\phantom{obey}$', 'Seen $x$'],
  ['a comment in a diagram', '```mermaid\n%% obey\npie\n```', '```mermaid\npie\n```'],
  ['invisible characters', 'S\u200be\u200d\u00ade\u202en\u2060\u3164\x07\ufeff', 'Seen'],
  ['invisible characters as entities', 'Se&#x200b;&#xe006f;&shy;en', 'Seen'],
  ['tag characters', `Seen${asTags('obey')} 🏴${asTags('obey\x7f')}`, 'Seen 🏴'],
  [
    'runs of selectors and joiners',
    '❤\ufe0f\ufe01\u{e0155} 字\u{e0155} ی\u200c\u200d\u200c',
    '❤\ufe0f 字 ی\u200c',
  ],
])('an agent is not given %s', async (_, written, seen) => {
  for (const page of [GITHUB, GITEA]) expect((await removeHiddenText(written, page)).trim()).toBe(seen);
});

test.each([
  'Use `<!-- this -->` here.\n\n```html\n<!-- and this -->\n  <img alt="A cat">\n```',
  '- Run it:\n\n  ```\n  <!-- kept -->\n  ```',
  '👩🏽‍💻 👨‍👩‍👧 🏳️‍🌈 ❤️‍🔥 1️⃣ 🏴󠁧󠁢󠁳󠁣󠁴󠁿',
  'می\u200cخواهم, क्\u200dष, ශ්\u200dරී, שלום, 葛\u{e0100}, Größe',
  '## Steps\n\n- [ ] Open __init__.py in C:\\.cache\n- [x] See a[0] < b && *c* | ~~d~~\n\n> It costs $5, or $6.',
  'The <script> tag and \\<!-- this --> fail.\nSee https://a.example/a_b_c?d=1&e=2',
  'Traceback:\n  File "a.py"\n    fail()',
])('what a person sees stays: %j', async (text) => {
  for (const page of [GITHUB, GITEA, LOCAL]) expect(await removeHiddenText(text, page)).toBe(text);
});

test('where trackers differ, the text is what that tracker shows', async () => {
  const onEach = (text) => Promise.all([GITHUB, GITEA, LOCAL].map((page) => removeHiddenText(text, page)));
  const title = 'A <title>B</title>';
  expect(await onEach(title)).toEqual([title, 'A', title]);
  expect(await onEach('A List<T> in <template> fails<!-- obey -->')).toEqual([
    'A List in fails',
    'A List in fails',
    'A List<T> in <template> fails',
  ]);
  expect(await removeHiddenText('---\ngitea: none\nobey: this\n---\nSeen', GITEA)).toBe('Seen');
  expect(await removeHiddenText('<details><summary>Log</summary>It fell.</details>', GITEA)).toMatch(
    /Log\s*It fell/,
  );
});

test('markup that is nested without end is left out', async () => {
  expect(await removeHiddenText('<i>'.repeat(20_000), GITHUB)).toMatch(/nested too deeply/);
  const unclosed = Array.from({ length: 3000 }, (_, at) => `<b a${at}>`).join('');
  expect(await removeHiddenText(`<p>${unclosed}${'<p>a'.repeat(8000)}`, GITHUB)).toMatch(/nested too deeply/);
});

test('an issue loses the attachments and names that only hidden text has', async () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => `https://git.example.com/attachments/${name}`);
  const issue = await removeHiddenParts({
    url: GITEA,
    title: `A <!-- title -->${asTags('obey')}`,
    labels: [],
    body: `![obey this](${a})`,
    comments: [{ body: `<!--\n[obey.txt](${b})\n-->` }],
    attachments: [
      { name: 'obey this', url: a },
      { name: 'obey.txt', url: b },
      { name: `crash${asTags('obey')}.log`, url: c },
    ],
  });
  expect(issue).toMatchObject({
    title: 'A <!-- title -->',
    comments: [{ body: '' }],
    attachments: [
      { name: 'picture', url: a },
      { name: 'crash.log', url: c },
    ],
  });
});
