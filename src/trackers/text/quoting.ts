/** Makes text from a source fit to publish: it notifies nobody, links no issue and names no home folder. */
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import type { Token } from 'markdown-it';

/** Invisible, and ends a name or a number for both trackers. */
const BREAK = '\u200b';

const AT = '(?:@|&#0*64;|&#x0*40;|&commat;)';
const HASH = '(?:(?<!&)#|&#0*35;|&#x0*23;|&num;)';
const URL_OR_SIGN = new RegExp(
  [
    // The opening of a link comes with its URL. Whatever stands inside a URL is left alone.
    String.raw`(?<opening>\]\(|<)?(?<url>(?:https?://|(?<![\w.@/-])www\.)[^\s<>()[\]"'\`|*]+)(?<closing>[)>])?`,
    String.raw`(?<![a-z0-9])${AT}(?=[\w-]|&#)`,
    String.raw`(?<!\]\()${HASH}(?=\d+(?![a-z0-9])|&#)`,
    String.raw`(?<![a-z0-9])GH\\?-(?=\d)`,
    String.raw`(?<=^|[\s(["']|/[\w.-]{1,100})!(?=\d)`,
  ].join('|'),
  'gi',
);
const ISSUE_URL = /^(?:https?:\/\/)?(?:www\.)?([^/]+)\/.+\/(?:issues|pulls?|discussions)\/\d/i;

type Context = 'markdown' | 'plain' | 'code';

const CONTEXTS: Record<string, Context> = {
  fence: 'code',
  code_block: 'code',
  code_inline: 'code',
  html_block: 'plain',
  html_inline: 'plain',
};

/** For text that is not Markdown, such as a title. `host` is where the tracker's own issues are. */
export function inertLine(text: string, host: string): string {
  return silence(text, host, () => 'plain');
}

/** What stands in code notifies nobody, and stays as it is. */
export async function inertMarkdown(text: string, host: string): Promise<string> {
  if (silence(text, host, () => 'markdown') === text) return text;
  // The parser gives no positions within a line. So each sign gets a numbered tag, which shows where it ends up.
  const tag = `\ue000${randomUUID().slice(0, 8)}x`;
  const tagged = text.replace(URL_OR_SIGN, (match: string, opening = '', url, closing = '', at: number) =>
    url === undefined ? `${match}${tag}${at}x` : `${opening}${url}${tag}${at}x${closing}`,
  );
  const { default: MarkdownIt } = await import('markdown-it');
  const contexts = new Map<number, Context>();
  const tags = new RegExp(`${tag}(\\d+)x`, 'g');
  const look = ({ type, content, children }: Token): void => {
    const context = CONTEXTS[type];
    if (context) for (const [, at] of content.matchAll(tags)) contexts.set(Number(at), context);
    if (type === 'inline') children?.forEach(look);
  };
  new MarkdownIt({ html: true }).parse(tagged, {}).forEach(look);
  return silence(text, host, (at) => contexts.get(at) ?? 'markdown');
}

function silence(text: string, host: string, contextAt: (offset: number) => Context): string {
  return text.replace(
    URL_OR_SIGN,
    (match: string, opening = '', url: string | undefined, closing = '', at: number) => {
      if (contextAt(at) === 'code') return match;
      if (url === undefined) return match + BREAK;
      if (ISSUE_URL.exec(url)?.[1]?.toLowerCase() !== host) return match;
      // GitHub's own way to link without a trace on the other issue.
      if (host === 'github.com') {
        return opening + url.replace(/^.*?github\.com/i, 'https://redirect.github.com') + closing;
      }
      if (contextAt(at) === 'plain') return opening + url.replace(/\/(?=\d)/g, `/${BREAK}`) + closing;
      const address = url.replace(/[.,:;!?]{1,9}$/, '');
      const code = `\`${address}\`${url.slice(address.length)}`;
      if (opening === '<' && closing === '>') return code;
      return `${opening === '](' ? '] (' : opening}${code}${closing}`;
    },
  );
}

/** A name must be followed by more path, since `/home/news` alone is as likely a page of a web site. */
const HOME = new RegExp(
  [
    String.raw`(?<![\w.~-])(?:(?:/var|/usr|/export)?/home|(?:/mnt)?(?:/[a-z])?/Users)/(?:[^\s/]{1,64})(?=/)`,
    String.raw`(?<![\w.~-])/root(?=/)`,
    String.raw`\b[A-Za-z]:[\\/]{1,2}[Uu]sers[\\/]{1,2}(?:[^\\/\n:*?"<>|]{1,64}(?=[\\/])|[^\s\\/"'\`]{1,64})`,
  ].join('|'),
  'g',
);

export function maskHomes(text: string, ownHome: string = homedir()): string {
  const masked = text.replace(HOME, '~');
  if (ownHome.length < 2) return masked;
  const literal = ownHome.replace(/[^\w/]/g, '\\$&');
  return masked.replace(new RegExp(String.raw`(?<![\w.~-])${literal}(?![\w-]|\.\w)`, 'g'), '~');
}
