/**
 * Finds code blocks and comments whose closing line was forgotten. In CommonMark such a block runs to the end of the
 * text or to the next fence, which would hide every finding in between. Here it ends where the document's structure
 * seems to resume. That end is a guess, so it is reported as a doubt.
 */
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})\s*(\S*)/;
const HTML_OPENER = /^ {0,3}<(!--|(?:pre|script|style)(?=[\s>]|$))/i;
const ENTRY = /^(?:[-*+•] |\d{1,5}[.)] |\*\*\S|\p{L}{2,12}[ -]#?\d{1,5}[:.] )/u;
/** A block in one of these languages may contain headings and fences as examples. */
const MARKDOWN = /^(?:md|mdx|markdown)$/i;
/** Only this many characters of a line are examined. Structure shows at its start, and a line may be megabytes long. */
const HEAD = 200;

interface Fence {
  at: number;
  marker: string;
  language: string;
  /** The number of fences without a language between this fence and the next one that has a language. */
  bareAfter: number;
}

export class UnclosedBlocks {
  readonly #all: string[];
  readonly #fences: Fence[] = [];
  readonly #positions = new Map<number, number>();
  /** Maps each closing text, such as `-->`, to the last line that contains it. */
  readonly #lastClosers = new Map<string, number>();

  constructor(all: string[]) {
    this.#all = all;
    all.forEach((line, at) => {
      const [, marker, language = ''] = FENCE.exec(line.slice(0, HEAD)) ?? [];
      if (!marker) return;
      this.#positions.set(at, this.#fences.push({ at, marker, language, bareAfter: 0 }) - 1);
      if (!language) this.#lastClosers.set(marker, at);
    });
    const counts = new Map<string, number>();
    for (const fence of this.#fences.toReversed()) {
      fence.bareAfter = counts.get(fence.marker) ?? 0;
      counts.set(fence.marker, fence.language ? 0 : fence.bareAfter + 1);
    }
  }

  /** If the line `at` opens a block that is never closed, returns the line after the block's likely end. */
  guessEnd(at: number): number | undefined {
    const position = this.#positions.get(at);
    return position === undefined ? this.#guessEndOfHtml(at) : this.#guessEndOfFence(position);
  }

  #guessEndOfFence(position: number): number | undefined {
    const all = this.#all;
    const { at, marker, language } = this.#fences[position] as Fence;
    let later = position + 1;
    while (this.#fences[later]?.marker.startsWith(marker) === false) later++;
    const next = this.#fences[later];
    const limit = next?.at ?? all.length;
    const heading = this.#findHeading(at, limit);
    const end = heading ?? this.#findEntry(at, limit);
    if (!next || (this.#lastClosers.get(next.marker) ?? 0) < next.at) return end ?? limit;
    // A fence that names a language cannot close this block, because such a fence always opens one.
    if (next.language) return MARKDOWN.test(language) && !MARKDOWN.test(next.language) ? undefined : end;

    // The next fence (a line such as ```) names no language, so it could close this block or open a new one. It opens
    // a new one if two things hold. First, code follows directly. Second, a later fence would otherwise be left
    // unpaired.
    const isAboveCode = isFilled(all[next.at + 1]) && !/^#{2,6} /.test(all[next.at + 1] ?? '');
    if (!isAboveCode) return undefined;
    if (next.bareAfter % 2 === 1) return end;
    // If two closing lines were forgotten, the fences still pair up. The only sign that the next fence opens a block
    // is then a blank line above it.
    return next.bareAfter > 0 && !isFilled(all[next.at - 1]) && !MARKDOWN.test(language)
      ? heading
      : undefined;
  }

  #guessEndOfHtml(at: number): number | undefined {
    const all = this.#all;
    const tag = HTML_OPENER.exec(all[at]?.slice(0, HEAD) ?? '')?.[1]?.toLowerCase();
    if (!tag) return undefined;
    const closer = tag === '!--' ? '-->' : `</${tag}>`;
    const last =
      this.#lastClosers.get(closer) ?? all.findLastIndex((line) => line.toLowerCase().includes(closer));
    this.#lastClosers.set(closer, last);
    if (last >= at) return undefined;
    let limit = at + 1;
    while (limit < all.length && !HTML_OPENER.test(all[limit]?.slice(0, HEAD) ?? '')) limit++;
    return this.#findHeading(at, limit) ?? this.#findEntry(at, limit) ?? limit;
  }

  /**
   * Finds the next heading. A single `#` also starts a comment in many languages, so it counts only between blank
   * lines.
   */
  #findHeading(from: number, to: number): number | undefined {
    return this.#find(from, to, (line, above, below) => {
      if (/^#{2,6} +\S/.test(line)) return true;
      const isUnderlined = /^\S/.test(line) && /^(?:={3,}|-{4,})\s*$/.test(below);
      return !isFilled(above) && (isUnderlined || (/^# +\S/.test(line) && !isFilled(below)));
    });
  }

  #findEntry(from: number, to: number): number | undefined {
    return this.#find(from, to, (line, above) => !isFilled(above) && ENTRY.test(line));
  }

  #find(
    from: number,
    to: number,
    test: (line: string, above: string, below: string) => boolean,
  ): number | undefined {
    const head = (at: number): string => this.#all[at]?.slice(0, HEAD) ?? '';
    for (let at = from + 1; at < to; at++) if (test(head(at), head(at - 1), head(at + 1))) return at;
    return undefined;
  }
}

function isFilled(line: string | undefined = ''): boolean {
  return /\S/.test(line);
}
