/**
 * Renders Markdown to HTML as a tracker does, removes what a browser would not show, and converts the rest back to
 * Markdown. Only the page's text and the addresses of its links and pictures survive that round trip. So comments,
 * attributes, link titles, unused link definitions and surplus table cells need no rule of their own.
 */
// @ts-expect-error The package declares its types under another name.
import { createDocument } from '@mixmark-io/domino';
import MarkdownIt, { type StateBlock, type StateInline } from 'markdown-it';
import type TurndownService from 'turndown';
import { removeInvisibleCharacters } from '../../contracts/invisible.ts';
import { fenced } from '../../sources/fenced.ts';
import { HiddenParts } from '../../sources/hidden.ts';
import type { DomNode } from '../../sources/html-dom.ts';
import { htmlToMarkdown } from '../../sources/html-to-markdown.ts';

type Renderer = 'github' | 'gitea' | 'local';
type Env = { renderer: Renderer; footnotes: Map<string, string> };

/** Matches the `<` of each tag that a tracker shows as text. oncely's own page shows every tag that way. */
const TAG_AS_TEXT: Record<Renderer, RegExp> = {
  github: /<(?=\/?(?:script|style|title|textarea|xmp|iframe|noembed|noframes|plaintext)[\s/>])/gi,
  gitea: /<(?=\/?(?:script|style|html|head)[\s/>])/gi,
  local: /<(?!!--)/g,
};
/**
 * Matches the start of the tags that are renamed before parsing, so that the parser takes them for plain containers.
 * Trackers drop the first group and show what is inside. The parser would copy an unclosed tag of the second group into
 * every later paragraph, with which a short text could fill the memory.
 */
const TAG_TO_RENAME = new RegExp(
  `<(/?)(?=(?:${[
    'template|dialog|select|textarea|xmp|plaintext|head|x-turndown',
    'b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u',
  ].join('|')})[\\s/>])`,
  'gi',
);
/** Converting deeper markup would take minutes. */
const MOST_LEVELS = 100;
/** The elements whose content GitHub or Gitea removes, or a browser does not draw. */
const NOT_DRAWN =
  'title,iframe,noembed,noframes,noscript,nostyle,object,svg,rp,mphantom,annotation,annotation-xml';
const UNSEEN_COLOUR = /(?:^|;)\s*color\s*:\s*(?:transparent|white|#fff(?:fff)?)\s*(?:;|$)/i;

/** Gitea reads this block as settings, and can be told in it to show none of it. */
const FRONT_MATTER = /^\s*-{3,}[ \t]*\n(?:#.*\n)*[^\s:]+:[\s\S]*?\n-{3,}[ \t]*(?:\n|$)/;
const FOOTNOTE = /^\[\^([^\]\s]+)\]:/;
const FORMULA = /\$\$?[^$]+\$\$?/g;
const UNSEEN_IN_FORMULA = /\\(?:[hv]?phantom|(?:text)?color\s*\{(?:white|transparent)\})/;
const UNSEEN_IN_DIAGRAM = /^[ \t]*(?:%%|accTitle|accDescr).*\n?/gm;

const parser = new MarkdownIt({ html: true, breaks: true }).disable('text_join');
// By default a link with an unsafe address is left as text, title and all.
parser.validateLink = () => true;
parser.normalizeLink = (address) => address;
parser.block.ruler.before('table', 'footnote', setFootnoteAside, { alt: ['paragraph', 'reference'] });
parser.inline.ruler.before('html_inline', 'comment', skipComment);

const { rules } = parser.renderer;
// Emphasis and backslashes stay as they were written, so that `__init__.py` and `C:\.cache` are not changed.
for (const name of ['em', 'strong', 's'])
  for (const end of ['open', 'close']) rules[`${name}_${end}`] = (tokens, at) => tokens[at]?.markup ?? '';
rules.text_special = (tokens, at) => {
  const { info, markup = '', content = '' } = tokens[at] ?? {};
  return parser.utils.escapeHtml(info === 'escape' ? markup : content);
};
rules.html_block = rules.html_inline = (tokens, at, _, env) =>
  (tokens[at]?.content ?? '')
    .replace(TAG_AS_TEXT[(env as Env).renderer], '&lt;')
    .replace(TAG_TO_RENAME, '<$1x-');

export function renderVisible(markdown: string, renderer: Renderer): string {
  const env: Env = { renderer, footnotes: new Map() };
  const hidden = new HiddenParts();
  const convert = (text: string): string => {
    const { body } = createDocument(`<body>${parser.render(text, env)}`);
    if (isDeeperThan(body, MOST_LEVELS))
      return '(oncely left this text out, because its markup is nested too deeply.)';
    removeUndrawn(body);
    return htmlToMarkdown(body.innerHTML, { hidden, adjust: writeForReading });
  };
  // Very long runs of spaces are cut, because the converter's time grows with the square of their length.
  const source = markdown.replaceAll('\r\n', '\n').replace(/([ \t]{200})[ \t]+/g, '$1');
  const text = convert(renderer === 'gitea' ? source.replace(FRONT_MATTER, '') : source);
  const cited = env.footnotes.size > 0 ? listCitedFootnotes(text) : new Set();
  const notes = [...env.footnotes].filter(([label]) => cited.has(label));
  const parts = [text, ...notes.map(([label, note]) => `[^${label}]: ${convert(note)}`)];
  // A tracker may ignore `hidden` and `style`, and show such an element. So the agent is told that one is missing.
  if (hidden.total > 0) parts.push('(oncely left out text that its author marked as hidden.)');
  return parts.join('\n\n');
}

function isDeeperThan(node: DomNode, levels: number): boolean {
  for (let child = node.firstChild; child; child = child.nextSibling)
    if (levels === 0 || isDeeperThan(child, levels - 1)) return true;
  return false;
}

/** Moves a footnote's definition to `env.footnotes`. A tracker shows it only if the text cites it. */
function setFootnoteAside(state: StateBlock, start: number, end: number, onlyChecks: boolean): boolean {
  const readLabel = (line: number): string | undefined =>
    FOOTNOTE.exec(
      state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]),
    )?.[1];
  const isIndented = (line: number): boolean => (state.sCount[line] ?? 0) >= state.blkIndent + 4;
  const label = readLabel(start);
  if (!label || isIndented(start)) return false;
  if (onlyChecks) return true;
  let next = start + 1;
  while (
    next < end &&
    (state.isEmpty(next) || isIndented(next) || !(state.isEmpty(next - 1) || readLabel(next)))
  )
    next++;
  const { footnotes } = state.env as Env;
  const text = state.getLines(start, next, state.blkIndent + 4, false).replace(FOOTNOTE, '');
  if (!footnotes.has(label)) footnotes.set(label, text.trim());
  state.line = next;
  return true;
}

function listCitedFootnotes(markdown: string): Set<string | undefined> {
  const prose = parser
    .parse(markdown, { footnotes: new Map() })
    .flatMap(({ children }) => children ?? [])
    .filter(({ type }) => type === 'text');
  return new Set(
    prose.flatMap(({ content }) => [...content.matchAll(/\[\^([^[\]\s]+)\]/g)].map(([, label]) => label)),
  );
}

/** Skips an HTML comment inside a paragraph. markdown-it alone takes one that ends in `--->` for text. */
function skipComment(state: StateInline): boolean {
  const end = state.src.startsWith('<!--', state.pos) ? state.src.indexOf('-->', state.pos + 2) : -1;
  if (end < 0) return false;
  state.pos = end + 3;
  return true;
}

function removeUndrawn(body: DomNode): void {
  const select = (selector: string): DomNode[] => Array.from(body.querySelectorAll(selector));
  for (const element of select(NOT_DRAWN)) element.remove();
  for (const element of select('[style]'))
    if (UNSEEN_COLOUR.test(element.getAttribute('style') ?? '')) element.remove();
  // The text inside these elements is only for a browser that cannot show them.
  for (const element of select('video,picture')) {
    const address = element.getAttribute('src') ?? element.querySelectorAll('img')[0]?.getAttribute('src');
    const picture = body.ownerDocument.createElement('img');
    picture.setAttribute('src', address ?? '');
    element.parentNode?.replaceChild(picture, element);
  }
}

/** Sets the converter up for Markdown that is read as it stands, and never rendered again. */
function writeForReading(service: TurndownService): void {
  service.escape = (text) =>
    text.replace(FORMULA, (formula) => (UNSEEN_IN_FORMULA.test(formula) ? '' : formula));
  service.addRule('link', {
    filter: 'a',
    replacement(content, node) {
      const address = readAddress(node, 'href');
      if (!removeInvisibleCharacters(content).trim()) return '';
      return !address || address === content ? content : `[${content}](${address})`;
    },
  });
  service.addRule('picture', {
    filter: 'img',
    replacement: (_, node) => readAddress(node, 'src').replace(/.+/, '![]($&)'),
  });
  service.addRule('code block', {
    filter: 'pre',
    replacement(_, node) {
      const block = node as unknown as DomNode;
      const { textContent } = block;
      const classes = block.querySelectorAll('code')[0]?.getAttribute('class') ?? '';
      const language = /^language-([a-z\d+#]{1,12})$/i.exec(classes)?.[1];
      if (language === 'math' && UNSEEN_IN_FORMULA.test(textContent)) return '';
      const code = language === 'mermaid' ? textContent.replace(UNSEEN_IN_DIAGRAM, '') : textContent;
      return `\n\n${fenced(code.replace(/\n$/, ''), language)}\n\n`;
    },
  });
}

/** Returns the address in an attribute, or '' if the attribute holds words or data in place of an address. */
function readAddress(element: Pick<DomNode, 'getAttribute'>, attribute: string): string {
  const address = element.getAttribute(attribute)?.trim() ?? '';
  return /\s|^(?:data|javascript|vbscript):/i.test(address) ? '' : address;
}
