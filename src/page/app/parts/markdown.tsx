/**
 * Renders untrusted Markdown as Preact elements. Nothing is parsed as HTML, and images become links so that they are
 * never fetched.
 */
import MarkdownIt, { type Token } from 'markdown-it';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { printable } from '../../../contracts/text.ts';
import { Link } from './link.tsx';

/** Text longer than this is shown as plain text, because parsing it could freeze the tab. */
const PARSED_CHARACTERS = 50_000;

const parser = new MarkdownIt({ linkify: true, breaks: true, maxNesting: 20 });

export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(
    () =>
      text.length > PARSED_CHARACTERS ? (
        <Code text={text} />
      ) : (
        renderTokens(parser.parse(printable(text), {}))
      ),
    [text],
  );
  return <div class="prose">{content}</div>;
}

export function Code({ text }: { text: string }): VNode {
  return <pre>{printable(text)}</pre>;
}

function renderTokens(tokens: Token[]): ComponentChildren[] {
  const open: { token?: Token; children: ComponentChildren[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) open.push({ token, children: [] });
    else {
      const closed = token.nesting === -1 ? open.pop() : undefined;
      open
        .at(-1)
        ?.children.push(closed?.token ? renderParent(closed.token, closed.children) : renderLeaf(token));
    }
  }
  return open[0]?.children ?? [];
}

function renderParent(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.hidden) return children;
  if (token.type === 'link_open') return <Link to={String(token.attrGet('href'))}>{children}</Link>;
  // Headings become styled paragraphs, so that they do not disturb the page's own heading structure.
  if (token.type === 'heading_open') return <p class="heading">{children}</p>;
  return h(token.tag, token.tag === 'ol' ? { start: Number(token.attrGet('start') ?? 1) } : null, children);
}

function renderLeaf(token: Token): ComponentChildren {
  switch (token.type) {
    case 'inline':
      return renderTokens(token.children ?? []);
    case 'fence':
    case 'code_block':
      return <Code text={token.content} />;
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'image':
      return (
        <Link to={String(token.attrGet('src'))}>[picture: {token.content || token.attrGet('src')}]</Link>
      );
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    default:
      return token.content;
  }
}
