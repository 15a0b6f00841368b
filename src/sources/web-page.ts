import { MIMEType } from 'node:util';
import { runInNewContext } from 'node:vm';

/** The time limit for converting a page. Without it, a hostile page could keep the parsers busy for hours. */
const CONVERT_MS = 10_000;

const SUFFIXES: [RegExp, string][] = [
  [/^(text\/html|application\/xhtml\+xml)$/, '.html'],
  [/^text\/markdown$/, '.md'],
  [/^text\/csv$/, '.csv'],
  [/[/+]json$/, '.json'],
  [/^application\/pdf$/, '.pdf'],
];

/** Parses a Content-Type header. `suffix` is set if the type determines the format. */
export function parseContentType(contentType: string): { text: boolean; suffix?: string; charset?: string } {
  try {
    const { essence, params } = new MIMEType(contentType);
    const text = /^text\/|[/+](json|xml|javascript|x-ndjson|yaml)$/.test(essence);
    return {
      text,
      suffix: SUFFIXES.find(([type]) => type.test(essence))?.[1],
      charset: params.get('charset') ?? undefined,
    };
  } catch {
    return { text: true };
  }
}

/** Returns the main content of a page as Markdown, with absolute links. Throws if the conversion takes too long. */
export async function readablePage(html: string, url: string): Promise<{ title?: string; markdown: string }> {
  const [{ parseHTML }, { Readability, isProbablyReaderable }, { htmlToMarkdown }] = await Promise.all([
    import('linkedom'),
    import('@mozilla/readability'),
    import('./html-to-markdown.ts'),
  ]);
  const convert = (): { title?: string; markdown: string } => {
    const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
    const title = document.querySelector('title')?.textContent?.trim() || undefined;
    const base = URL.parse(document.querySelector('base')?.getAttribute('href') ?? '', url)?.href;
    for (const element of document.querySelectorAll('a[href], img[src]')) {
      const name = element.localName === 'a' ? 'href' : 'src';
      const target = URL.parse(element.getAttribute(name) ?? '', base);
      if (target && /^(https?|mailto):$/.test(target.protocol)) element.setAttribute(name, target.href);
      else element.removeAttribute(name);
    }
    for (const menu of document.querySelectorAll('nav, [role=navigation], body > footer')) menu.remove();
    const whole = document.toString();
    // Readability is skipped for a short page or an index, because it would drop most of the content.
    const article = isProbablyReaderable(document) ? new Readability(document).parse()?.content : undefined;
    const markdown = htmlToMarkdown(article ?? whole);
    return { title, markdown: title && !markdown.startsWith('# ') ? `# ${title}\n\n${markdown}` : markdown };
  };
  return runInNewContext('convert()', { convert }, { timeout: CONVERT_MS });
}
