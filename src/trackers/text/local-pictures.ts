import { unescape as decoded } from 'node:querystring';
import { linesOf } from './body.ts';

/** Code spans come first, so that what they hold is passed over. */
const CODE_OR_PICTURE =
  /`[^`]{1,1000}`|!\[[^[\]]{0,500}\]\((?!<?https?:)(?:<([^<>]{1,1000})>|((?:[^()"]|\([^()]{0,50}\)){1,1000}))(?: ?"[^"]{0,200}")?\)/gi;

/**
 * A tracker shows a picture with a local path as a broken one. Where that file is attached, its place gets the
 * words that a picture inside a docx gets.
 */
export function withoutLocalPictures(text: string, attached: string[]): string {
  if (attached.length === 0) return text;
  const names = new Set(attached.map((name) => name.normalize()));
  const named = (match: string, bracketed?: string, bare?: string): string => {
    const name = decoded((bracketed ?? bare ?? '').trim().split(/[\\/]/).at(-1) ?? '').normalize();
    return names.has(name) ? `[Image: ${name}]` : match;
  };
  let [result, done] = ['', 0];
  for (const line of linesOf(text).prose) {
    result += text.slice(done, line.start) + line.text.replace(CODE_OR_PICTURE, named);
    done = line.start + line.text.length;
  }
  return result + text.slice(done);
}
