import type { OncelyError } from '../contracts/errors.ts';
import { decode } from './decode.ts';
import { matchFields } from './fields.ts';
import { badSource, type ReadOptions, type Source } from './reading.ts';
import { HEADER_ROWS } from './table.ts';

const HEADER =
  /^(?:(?:"?[\p{L}#][\p{L} #_-]{0,30}"?[,;\t])+"?(?:title|summary)"?(?=[,;\t\n])|"?(?:title|summary)"?[,;\t]).*\n./iu;
const OPENINGS = [
  ['html', /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|body)\b/i],
  ['transcript', /^\s*(?:WEBVTT|\d+\n\d+:\d\d:\d\d[,.]\d+ --> )/],
  ['email', /^(?=[\w-]+: )(?:.+\n)*?(?:mime-version|message-id|received): /i],
  ['csv', HEADER],
  ['junit', /^(?:<[?!][^>]*>\s*)*<test(?:suites?|run)[\s>/]/],
] as const;

type JsonFormat = 'json' | 'sarif' | 'telegram' | 'trello';
type Guess = 'pdf' | 'docx' | 'xlsx' | 'markdown' | JsonFormat | (typeof OPENINGS)[number][0];

/** Guesses the format of a source from its content. It is used when the file name does not show the format. */
export async function guessFromContent(source: Source, options: ReadOptions): Promise<Guess> {
  const start = Buffer.from(source.bytes.subarray(0, 4096));
  if (start.toString('latin1', 0, 5) === '%PDF-') return 'pdf';
  // Three zero bytes in a row mean a binary file. UTF-16 text has zero bytes too, but never three together.
  if (start.includes('\0\0\0')) return binaryFormat(source);

  const text = decode(source, options).trim();
  const isJson = /^(?:\{\s*["}]|\[\s*(?:\{\s*"|"[^\n]*"\s*[,\]]|\]$))/.test(text.slice(0, 4096));
  // A bug report may start with pasted JSON and continue in prose. It is then not a JSON file.
  const endsInWords = /(?:^|[}\]] )\s*\p{L}[^"{}\n]*$/u.test(
    text.slice(text.lastIndexOf('\n') + 1).slice(0, 4096),
  );
  if (isJson && !endsInWords) return kindOfJson(source, options);
  const known = OPENINGS.find(([, opening]) => opening.test(text.slice(0, 4096)))?.[0];
  const isXml = /\.xml$/i.test(source.name ?? '') || (text.startsWith('<?xml') && text.endsWith('>'));
  if (known || !isXml || options.one) return known ?? 'markdown';
  throw badSource(
    source,
    'is XML, but not a JUnit report. Have the tool write SARIF or JUnit XML, or file it as it is with --one.',
  );
}

/** Returns true if a text file is a tab-separated table. Spreadsheets save those with the extension .txt. */
export function isTabSeparated(source: Source, options: ReadOptions): boolean {
  const rows = decode(source, options)
    .slice(0, 4096)
    .split('\n', HEADER_ROWS)
    .map((line) => line.split('\t'));
  return rows.some(
    (cells, at) =>
      cells.length > 1 &&
      matchFields(cells, options).includes('title') &&
      rows.slice(0, at + 2).every((row) => row.length === cells.length || !row.join('')) &&
      (at === 0 || matchFields(cells, options).filter(Boolean).length > 1) &&
      matchFields([rows[at + 1]?.[0] ?? '']).every((field) => !field),
  );
}

export function kindOfJson(source: Source, options: ReadOptions): JsonFormat {
  const text = decode(source, options);
  if (/"runs"\s*:\s*\[/.test(text) && /"driver"\s*:\s*\{|"version"\s*:\s*"2\.1\.0"/.test(text))
    return 'sarif';
  if (/"cards"\s*:\s*\[/.test(text) && /"idList"\s*:/.test(text)) return 'trello';
  return /"messages"\s*:\s*\[/.test(text) && /"type"\s*:\s*"(?:message|service)"/.test(text)
    ? 'telegram'
    : 'json';
}

async function binaryFormat(source: Source): Promise<'docx' | 'xlsx'> {
  const { fileTypeFromBuffer } = await import('file-type');
  const kind = (await fileTypeFromBuffer(source.bytes).catch(() => undefined))?.ext;
  if (kind === 'docx' || kind === 'xlsx') return kind;
  if (kind === 'cfb') throw lockedOffice(source);
  throw badSource(
    source,
    `is a binary file${kind ? ` (${kind})` : ''}, not a document that oncely reads. To attach it, use --attach.`,
  );
}

/**
 * Builds the error for an encrypted or old Office file. Both use the same container format, so they cannot be told
 * apart.
 */
export function lockedOffice(source: Source): OncelyError {
  return badSource(
    source,
    "is locked with a password, or is in Office's old binary format. Save it as docx or xlsx without a password.",
  );
}
