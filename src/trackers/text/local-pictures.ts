import { replaceLocalPictures } from '../../sources/pictures.ts';
import { splitOutsideCode } from './body.ts';

const DEFINITION = /^ {0,3}\[([^[\]]{1,500})\]:\s*(?:<([^<>]+)>|(\S+))/;

/**
 * A tracker would show a picture with a local path as a broken image. This replaces each such picture with `[Image:
 * NAME]`, if its file is attached.
 */
export function withoutLocalPictures(text: string, attached: string[]): string {
  if (attached.length === 0) return text;
  const names = new Set(attached.map((name) => name.normalize()));
  const { prose } = splitOutsideCode(text);
  const definitions = new Map(
    prose
      .map((line) => DEFINITION.exec(line.text) ?? [])
      .map(([, label, bracketed, bare]) => [label?.toLowerCase(), bracketed ?? bare]),
  );
  const named = (path: string): string | undefined => {
    const name = (path.split(/[\\/]/).at(-1) ?? '').normalize();
    return names.has(name) ? `[Image: ${name}]` : undefined;
  };
  let [result, done] = ['', 0];
  for (const line of prose) {
    result +=
      text.slice(done, line.start) +
      replaceLocalPictures(line.text, (label) => definitions.get(label.toLowerCase()), named);
    done = line.start + line.text.length;
  }
  return result + text.slice(done);
}
