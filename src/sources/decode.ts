import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { badInput, codeOf, OncelyError } from '../contracts/errors.ts';
import { badSource, nameOf, type ReadOptions, type Source } from './reading.ts';

/** Decodes the source, with `\n` for line ends. As in a browser, a byte order mark overrides the named encoding. */
export function decode(source: Source, { encoding = 'utf-8' }: ReadOptions): string {
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(source.bytes) ?? encoding, { fatal: true }).decode(source.bytes);
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_NOT_SUPPORTED') {
      throw badInput(`--encoding does not know "${encoding}". Try utf-16le, windows-1252 or shift_jis.`);
    }
    throw notText(source, encoding);
  }
  if (text.includes('\0')) throw notText(source, encoding);
  if (!/\S/.test(text)) throw emptySource(source);
  return text.replace(/\r\n?/g, '\n');
}

/** Removes a code fence around the whole text, as data copied from a chat often has. Line numbers do not change. */
export function withoutFence(text: string): string {
  const inner = /^(\s*)```\w*(\n.*\n)```\s*$/s.exec(text);
  return inner ? `${inner[1]}${inner[2]}` : text;
}

export function emptySource(source: Source): OncelyError {
  return badSource(source, 'is empty: there is nothing to file.');
}

function notText(source: Source, encoding: string): OncelyError {
  return new OncelyError(
    'bad_encoding',
    `${nameOf(source)} is binary, or is not ${encoding} text. If it is text, name its encoding, as in --encoding windows-1252 or --encoding utf-16le.`,
  );
}
