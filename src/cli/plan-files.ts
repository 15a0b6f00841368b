import { createReadStream } from 'node:fs';
import { codeOf, messageOf, OncelyError } from '../contracts/errors.ts';
import { PROPOSAL_BYTES, tooLarge } from '../contracts/limits.ts';

/** Reads the text of each plan file. The path `-` means stdin. */
export function readPlanFiles(paths: string[]): Promise<string[]> {
  return Promise.all(paths.map(readPlanFile));
}

async function readPlanFile(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > PROPOSAL_BYTES) break;
      chunks.push(chunk);
    }
    if (size <= PROPOSAL_BYTES)
      return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)).replace(/\r\n?/g, '\n');
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new OncelyError('bad_encoding', `${path} is not UTF-8 text. Save the plan as UTF-8.`);
    throw new OncelyError('missing_file', `Cannot read the plan ${path}: ${messageOf(error)}`);
  }
  throw tooLarge(path, PROPOSAL_BYTES, 'Shorten the plan.');
}
