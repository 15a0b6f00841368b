import TurndownService from 'turndown';
import { append } from '../contracts/collections.ts';
import { tooMany } from '../contracts/limits.ts';
import { fenced } from './fenced.ts';
import type { HiddenParts } from './hidden.ts';
import type { DomNode } from './html-dom.ts';
import { removeHiddenElements } from './html-hidden.ts';
import { type Cell, tableToMarkdown } from './html-table.ts';

/** The parser needs about 600 bytes for each tag, so this limit keeps Node.js from running out of memory. */
const MOST_TAGS = 3_000_000;

export interface HtmlOptions {
  /** If set, this is called with the page's title and with each menu, and those are left out of the Markdown. */
  setAside?(tag: string, markdown: string): void;
  /** If set, elements that a browser would hide are left out, and this object counts them. */
  hidden?: HiddenParts | undefined;
  /** Receives the addresses of the hidden pictures. */
  hiddenPictures?: Set<string>;
  /** Adds rules to the converter. They take precedence over the rules in this file. */
  adjust?(service: TurndownService): void;
}

/** Converts a page or a fragment to Markdown. Nothing is fetched, and no script is run. */
export function htmlToMarkdown(
  html: string,
  { setAside, hidden, hiddenPictures, adjust }: HtmlOptions = {},
): string {
  checkTags(html);
  const service = new TurndownService({
    headingStyle: 'atx',
    codeBlockStyle: 'fenced',
    hr: '---',
    br: '',
    emDelimiter: '*',
  });
  // Text is not escaped, except for a `<` that Markdown would read as a tag.
  service.escape = (text) => text.replace(/<(?=[a-z/!])/gi, '\\<');
  service.remove((node) => /^(?:head|title|script|style|template|noscript|svg|iframe)$/i.test(node.nodeName));
  const rule = (tags: string, replace: (content: string, node: DomNode) => string): void => {
    const names = new Set(tags.toUpperCase().split(' '));
    service.addRule(tags, {
      filter: (node) => names.has(node.nodeName),
      replacement: (content, node) => replace(content, node as unknown as DomNode),
    });
  };

  const numbers = new WeakMap<DomNode, number>();
  rule('li', (content, { parentNode: list }) => {
    const number = numbers.get(list) ?? (Number(list.getAttribute('start')) || 1);
    numbers.set(list, number + 1);
    const marker = list.nodeName === 'OL' ? `${number}. ` : '- ';
    return `${marker}${content.trim().replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`)}\n`;
  });
  rule('input', (_, node) =>
    node.getAttribute('type') === 'checkbox' ? `[${node.hasAttribute('checked') ? 'x' : ' '}] ` : '',
  );
  rule('pre', (_, node) => `\n\n${fenced((node.textContent ?? '').trimEnd())}\n\n`);
  rule('img', (_, node) => {
    const address = node
      .getAttribute('src')
      ?.replace(/[\s()<>]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
    return address ? `![${node.getAttribute('alt')?.replace(/[[\]\s]+/g, ' ') ?? ''}](${address})` : '';
  });

  // Inner elements are converted first, so cells and rows are collected here until their table is converted.
  const cells = new Map<DomNode, Cell[]>();
  const rows = new Map<DomNode, Cell[][]>();
  let room = 10 * html.length;
  const mayRepeat = (characters: number): boolean => {
    room -= characters;
    return room > 0;
  };
  rule('th td', (markdown, node) => {
    const span = (name: string): number => Number(node.getAttribute(name)) || 1;
    return keep(cells, node.parentNode, { markdown, columns: span('colspan'), rows: span('rowspan') });
  });
  rule('tr', (_, node) => keep(rows, node.parentNode.parentNode, cells.get(node) ?? []));
  rule(
    'table',
    (caption, node) => `\n\n${caption.trim()}\n\n${tableToMarkdown(rows.get(node) ?? [], mayRepeat)}\n\n`,
  );

  if (setAside) {
    service.addRule('aside', {
      filter: (node) =>
        node.nodeName === 'NAV' ||
        node.getAttribute('role') === 'navigation' ||
        (/^(?:TITLE|FOOTER|ASIDE)$/.test(node.nodeName) && node.parentNode?.nodeName === 'X-TURNDOWN'),
      replacement(content, { nodeName, textContent }) {
        setAside(nodeName.toLowerCase(), (nodeName === 'TITLE' ? (textContent ?? '') : content).trim());
        return '\n\n';
      },
    });
  }
  adjust?.(service);
  return service.turndown(hidden ? (removeHiddenElements(html, hidden, hiddenPictures) as string) : html);
}

function keep<Item>(lists: Map<DomNode, Item[]>, owner: DomNode, item: Item): '' {
  append(lists, owner, item);
  return '';
}

function checkTags(html: string): void {
  for (let [at, count] = [html.indexOf('<'), 1]; at >= 0; at = html.indexOf('<', at + 1))
    if (count++ > MOST_TAGS) throw tooMany('The source', MOST_TAGS, 'tags of formatting');
}
