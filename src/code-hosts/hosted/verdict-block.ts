/**
 * Reads and writes the block that opens a pull request's description with oncely's verdict. The block's first line is
 * hidden, and records what a later work on any machine must know to replace the block.
 */
import { digest } from '../../contracts/digest.ts';
import { splitOutsideCode } from '../../trackers/text/body.ts';

const START = /^<!-- oncely:verdict (\S+) -->$/;
const END = '<!-- /oncely:verdict -->';

export interface VerdictBlock {
  text: string;
  /** The kinds of the verdict's concerns. */
  concerns: string[];
  /** The commit for which oncely made the pull request a draft. */
  draftedAt?: string;
}

/** A browser changes the line ends of a description that it saves, so white space does not count. */
const hashText = (text: string): string => digest(text.replace(/\s+/g, ' ').trim()).slice(0, 12);

function buildStartLine({ text, concerns, draftedAt = '' }: VerdictBlock): string {
  return `<!-- oncely:verdict ${new URLSearchParams({ hash: hashText(text), concerns: concerns.join(' '), draftedAt })} -->`;
}

/** `hash` is that of the text as oncely wrote it. */
export function findVerdictBlock(
  body: string,
): (VerdictBlock & { hash: string | null; start: number; end: number }) | undefined {
  const { prose } = splitOutsideCode(body);
  const first = prose.find(({ text }) => START.test(text));
  const last = first && prose.find(({ text, start }) => text === END && start > first.start);
  if (!first || !last) return undefined;
  const fields = new URLSearchParams(START.exec(first.text)?.[1]);
  return {
    text: body.slice(first.start + first.text.length, last.start).trim(),
    concerns: fields.get('concerns')?.split(' ').filter(Boolean) ?? [],
    draftedAt: fields.get('draftedAt') || undefined,
    hash: fields.get('hash'),
    start: first.start,
    end: last.start + END.length,
  };
}

/** Replaces the body's block, or puts one at its top. A block that a person has edited is kept below the new one. */
export function withVerdictBlock(body: string, block: VerdictBlock): string {
  const [startLine, old] = [buildStartLine(block), findVerdictBlock(body)];
  const written = `${startLine}\n${block.text}\n\n${END}`;
  if (!old) return `${written}\n\n${body}`;
  if (body.startsWith(startLine, old.start)) return body;
  const kept =
    old.hash === hashText(old.text)
      ? ''
      : `\n\n<details><summary>An earlier verdict, which a person edited</summary>\n\n${old.text}\n\n</details>`;
  return body.slice(0, old.start) + written + kept + body.slice(old.end);
}
