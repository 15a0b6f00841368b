import { extractTextItems, getDocumentProxy, type StructuredTextItem } from 'unpdf';
import { countBy } from '../contracts/collections.ts';
import { LIMITS } from '../contracts/limits.ts';
import { formatRange, withoutMentions } from './converted.ts';
import { picturesOnPage } from './pdf-pictures.ts';
import { readProse } from './prose/read-prose.ts';
import { badSource, type Contents, type EmbeddedFile, type ReadOptions, type Source } from './reading.ts';
import { checkPdfStreams } from './unpacking.ts';

interface Line {
  text: string;
  page: number;
  x: number;
  y: number;
  /** The font's size, or 0 for a picture. */
  size: number;
}

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  checkPdfStreams(source);
  // The parser takes over the buffer that it is given, so it gets a copy.
  const pdf = await getDocumentProxy(new Uint8Array(source.bytes), {
    verbosity: 0,
    maxImageSize: LIMITS.unpackedBytes / 4,
  }).catch((error: Error) => {
    if (error.name !== 'PasswordException') throw error;
    throw badSource(source, 'is locked with a password. Save a copy without one.');
  });
  try {
    const pages = (await extractTextItems(pdf)).items.map((items, at) => groupIntoLines(items, at + 1));
    if (pages.every((lines) => lines.length === 0)) {
      throw badSource(
        source,
        'has no text: it is empty or a scan. Run OCR on it first, or attach it with --attach.',
      );
    }
    const running = takeRunningLines(pages);
    const carried = new Map<string, EmbeddedFile>();
    for (const [at, lines] of pages.entries()) {
      for (const { file, y } of await picturesOnPage(pdf, at + 1)) {
        carried.set(file.name, file);
        lines.splice(lines.findLastIndex((line) => line.y > y) + 1, 0, {
          text: `![](${file.name})`,
          page: at + 1,
          x: 0,
          y,
          size: 0,
        });
      }
    }
    const laidOut = layOut(pages.flat());
    const placeOf = (from: number, to: number): string =>
      formatRange('page', laidOut[from]?.page ?? 1, laidOut[to - 1]?.page ?? 1);
    const text = laidOut.map((line) => line.text).join('\n');
    const contents = withoutMentions(
      await readProse(text, source, { ...options, plain: true, carried, placeOf }),
    );
    if (running.length > 0)
      contents.leftovers.push({ place: 'page headers and footers', text: running.join('\n') });
    return contents;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function groupIntoLines(items: StructuredTextItem[], page: number): Line[] {
  const lines: Line[] = [];
  for (const { str, x, y, fontSize } of items) {
    // Word writes its bullets as private-use characters of a symbol font.
    const text = str.replace(/[\uf0b7\uf0a7]/g, '•').replace(/[\r\n]/g, ' ');
    const last = lines.at(-1);
    if (last && Math.abs(last.y - y) < last.size / 2) last.text += text;
    else if (text.trim()) lines.push({ text, page, x, y, size: Math.round(fontSize) || 1 });
  }
  return lines;
}

/** Removes and returns page numbers, and the header and footer lines that repeat on most pages. */
function takeRunningLines(pages: Line[][]): string[] {
  const edgesOf = (lines: Line[]): Line[] => lines.filter((_, at) => at === 0 || at === lines.length - 1);
  const keyOf = ({ text, y, page }: Line): string =>
    `${Math.round(y)} ${/^\W*(?:\w+ )?\d+\W+\p{L}/u.test(text) ? text : text.replace(String(page), '')}`;
  const counts = countBy(pages.flatMap(edgesOf), keyOf);
  const isRunning = (line: Line): boolean =>
    /^[\s-]*(?:page )?\d+(?: ?(?:of|\/) ?\d+)?[\s-]*$/i.test(line.text) ||
    (counts.get(keyOf(line)) ?? 0) >= Math.max(3, pages.length * 0.8);
  return pages.flatMap((lines) =>
    edgesOf(lines)
      .filter(isRunning)
      .flatMap((line) => lines.splice(lines.indexOf(line), 1).map(({ text }) => text)),
  );
}

/**
 * Converts layout to Markdown: larger type becomes headings, gaps become blank lines, and offsets become indentation.
 */
function layOut(lines: Line[]): { text: string; page: number }[] {
  const letters = new Map<number, number>();
  for (const { size, text } of lines) if (size > 0) letters.set(size, (letters.get(size) ?? 0) + text.length);
  const [body = 1] = [...letters].sort((a, b) => b[1] - a[1])[0] ?? [];
  const headings = [...letters.keys()].filter((size) => size > body * 1.08).sort((a, b) => b - a);
  const margin = lines.reduce(
    (least, { x, size }) => (size > 0 ? Math.min(least, x) : least),
    Number.POSITIVE_INFINITY,
  );

  const laidOut: { text: string; page: number }[] = [];
  lines.forEach(({ text, page, x, y, size }, at) => {
    const above = lines[at - 1];
    const follows = above?.page === page && above.size === size && size > 0 && above.y - y < size * 1.65;
    const level = Math.min(headings.indexOf(size) + 1, 6);
    const last = laidOut.at(-1);
    if (level > 0 && follows && last) last.text += ` ${text.trim()}`;
    else {
      if (last && !follows) laidOut.push({ text: '', page });
      const indent = x - margin > body * 4 ? 3 : x - margin > body * 0.8 ? 2 : 0;
      laidOut.push({ text: (level > 0 ? `${'#'.repeat(level)} ` : ' '.repeat(indent)) + text.trim(), page });
    }
  });
  return laidOut;
}
