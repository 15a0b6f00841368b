import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { codeOf, messageOf, OncelyError } from '../contracts/errors.ts';
import { PROPOSAL_BYTES, within } from '../contracts/limits.ts';

/** Reads the text of a plan file. The path `-` means stdin. */
export async function readPlanFile(path: string): Promise<string> {
  try {
    const file = path === '-' ? process.stdin : createReadStream(path);
    const bytes = await buffer(within({ bytes: PROPOSAL_BYTES, advice: 'Shorten the plan.' }, path, file));
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch (error) {
    if (error instanceof OncelyError) throw error;
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new OncelyError('bad_encoding', `${path} is not UTF-8 text. Save the plan as UTF-8.`);
    throw new OncelyError('missing_file', `Cannot read the plan ${path}: ${messageOf(error)}`);
  }
}
