/** Makes text from a source fit to publish: it notifies nobody, links no issue and names no home folder. */
import { homedir } from 'node:os';
import type { Nodes } from 'mdast';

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

/** For text that is not Markdown, such as a title. `host` is where the tracker's own issues are. */
export function inertLine(text: string, host: string): string {
  return silence(text, host, false);
}

export async function inertMarkdown(text: string, host: string): Promise<string> {
  if (silence(text, host, true) === text) return text;
  const { fromMarkdown } = await import('mdast-util-from-markdown');
  const [{ gfmFromMarkdown }, { gfm }] = await Promise.all([
    import('mdast-util-gfm'),
    import('micromark-extension-gfm'),
  ]);
  let result = '';
  let done = 0;
  const pending: Nodes[] = [
    fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }),
  ];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if ('children' in node) pending.push(...node.children.toReversed());
    if (!['code', 'inlineCode', 'html'].includes(node.type)) continue;
    const [start, end] = [node.position?.start.offset ?? done, node.position?.end.offset ?? done];
    const own = text.slice(start, end);
    result += silence(text.slice(done, start), host, true);
    result += node.type === 'html' ? silence(own, host, false) : own;
    done = end;
  }
  return result + silence(text.slice(done), host, true);
}

function silence(text: string, host: string, markdown: boolean): string {
  return text.replace(URL_OR_SIGN, (match: string, opening = '', url?: string, closing = '') => {
    if (url === undefined) return match + BREAK;
    if (ISSUE_URL.exec(url)?.[1]?.toLowerCase() !== host) return match;
    // GitHub's own way to link without a trace on the other issue.
    if (host === 'github.com') {
      return opening + url.replace(/^.*?github\.com/i, 'https://redirect.github.com') + closing;
    }
    if (!markdown) return opening + url.replace(/\/(?=\d)/g, `/${BREAK}`) + closing;
    const address = url.replace(/[.,:;!?]{1,9}$/, '');
    const code = `\`${address}\`${url.slice(address.length)}`;
    if (opening === '<' && closing === '>') return code;
    return `${opening === '](' ? '] (' : opening}${code}${closing}`;
  });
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
