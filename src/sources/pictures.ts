import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import type { Lines } from './prose/lines.ts';
import type { EmbeddedFile } from './reading.ts';

export interface Pictures {
  /** The text, with `[Image: NAME]` in place of each embedded picture. */
  text: string;
  mentions: string[];
  embedded: EmbeddedFile[];
}

export const MAY_SHOW_PICTURE = /!\[|\[Image:|<img/i;
const PICTURE = new RegExp(
  [
    // Code spans are matched first, so that picture syntax inside them is skipped.
    /``.{1,500}?``|`[^`]+`|<code>.{0,500}?<\/code>|\\!/,
    /\[Image: source: (?<annotated>(?:[^[\]]|\[[^[\]]{0,50}\]){1,1000})\]/,
    /!\[[^[\]]*\]\(\s?(?<inline>data:[^\s()]+|<[^<>]+>[^()]{0,200}|(?:[^()]|\([^()]{0,50}\)){1,1000})\)/,
    /!\[(?<alt>[^[\]]*)\](?:\[(?<label>[^[\]]*)\])?/,
    /<img\s(?:[^<>]{0,500}?\s)?src\s?=\s?(?<html>"[^"]*"|'[^']*'|[^\s<>]+)[^<>]*>?/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gi',
);
const PLACEHOLDER =
  /[<>{}*…]|\$[A-Z_a-z(]|%[A-Z_]{3,}%|\.\.\.|(?:^|[\\/])(?:path[\\/_-]to|your[\\/_-]path|some[\\/]path)|^[A-Z_]+$|^(?:path|url|file(?:name|path)?|src|link|image)$/;

/** Finds the pictures in a range of lines, outside code. */
export function findPictures(
  lines: Lines,
  from: number,
  to: number,
  carried?: Map<string, EmbeddedFile>,
): Pictures {
  const mentions = new Set<string>();
  const embedded = new Map<string, EmbeddedFile>();
  const shown = lines.all.slice(from, to).map((line, at) => {
    if (lines.literal[from + at] || !MAY_SHOW_PICTURE.test(line)) return line;
    return line.replace(PICTURE, (match: string, ...rest: unknown[]) => {
      const groups = rest.at(-1) as Groups;
      const { annotated } = groups;
      const address = resolveAddress(groups, (label) => lines.reference(label));
      const file = address ? (carried?.get(address) ?? fileOfDataUri(address)) : undefined;
      if (file) {
        embedded.set(file.name, file);
        return `[Image: ${file.name}]`;
      }
      const path = annotated
        ? localPath(annotated.trim().replace(/^(["'])(.*)\1$/, '$2'))
        : address && localPath(address, true);
      if (path) mentions.add(path);
      return match;
    });
  });
  return { text: shown.join('\n'), mentions: [...mentions], embedded: [...embedded.values()] };
}

/**
 * Calls `replace` with the path of each local picture in a line. If the call returns a text, that text replaces the
 * picture's markup.
 */
export function replaceLocalPictures(
  line: string,
  reference: Reference,
  replace: (path: string) => string | undefined,
): string {
  return line.replace(PICTURE, (match: string, ...rest: unknown[]) => {
    const path = localPath(resolveAddress(rest.at(-1) as Groups, reference) ?? '', true);
    return (path && replace(path)) || match;
  });
}

type Groups = Record<string, string | undefined>;
/** Returns the address that the document defines for a Markdown reference label. */
type Reference = (label: string) => string | undefined;

function resolveAddress({ inline, alt, label, html }: Groups, reference: Reference): string | undefined {
  return (
    html?.replace(/^["']|["']$/g, '').replaceAll('&amp;', '&') ??
    (inline && parseDestination(inline)) ??
    (alt === undefined ? undefined : reference(label || alt))
  );
}

/**
 * Names an embedded picture by its hash, so that the name does not change when another picture is inserted before it.
 */
export function embeddedPicture(bytes: Uint8Array, mediaType: string): EmbeddedFile {
  const suffix = /\/(?:x-)?([a-z0-9]+)/i.exec(mediaType)?.[1]?.toLowerCase() ?? 'bin';
  return { name: `image-${createHash('sha256').update(bytes).digest('hex').slice(0, 12)}.${suffix}`, bytes };
}

function parseDestination(inline: string): string {
  if (inline.startsWith('data:')) return inline;
  const bracketed = /^<([^<>]+)>/.exec(inline)?.[1];
  return (
    bracketed ??
    inline
      .trim()
      .replace(/ (?:"[^"]*"|'[^']*')$/, '')
      .replace(/\\([ ()_[\]*])/g, '$1')
  );
}

function fileOfDataUri(address: string): EmbeddedFile | undefined {
  const [head, type = '', parameters = ''] =
    /^data:((?:image|video)\/[\w.+-]+)([^,]{0,100}),/i.exec(address) ?? [];
  if (!head) return undefined;
  const data = percentDecoded(address.slice(head.length));
  const isBase64 = parameters.endsWith(';base64');
  if (!data || (isBase64 && /[^\w+/=\s-]/.test(data))) return undefined;
  return embeddedPicture(Buffer.from(data, isBase64 ? 'base64' : 'utf8'), type);
}

/** Returns the local path for an address, or undefined if it is remote or a placeholder. */
function localPath(address: string, isUrl = false): string | undefined {
  if (PLACEHOLDER.test(address) || !/[./\\]\S/.test(address)) return undefined;
  if (/^file:/i.test(address)) {
    try {
      return fileURLToPath(address);
    } catch {
      return undefined;
    }
  }
  if (/^(?:[a-z][a-z0-9+.-]+:|\/\/|#)/i.test(address)) return undefined;
  return isUrl ? percentDecoded(address.replace(/(?<=\.\w{2,4})[?#][\w=&.-]*$/, '')) : address;
}

/** Decodes percent escapes. A text with a lone `%`, as in "100%.png", is returned unchanged. */
function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
