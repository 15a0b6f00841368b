/** The secrets that keep the machine's other users out of the embedded Temporal server. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { tolerateSystemError } from '../contracts/errors.ts';
import { createFile } from './durable-file.ts';
import { createHome, type Home } from './home.ts';

export interface EngineKeys {
  /** Identifies the keys without revealing them, so it may appear on a command line. */
  id: string;
  /** The AES-256 key, in hexadecimal, that encrypts everything in Temporal's histories. */
  encryption: string;
  /** The password that the user's own Temporal clients and browser show to the keeper. */
  access: string;
}

const keyFile = (home: Home): string => join(home.engine, 'temporal.key');

const readKeyFile = (home: Home): Promise<string | undefined> =>
  readFile(keyFile(home), 'utf8').catch(tolerateSystemError('ENOENT'));

function parseKeys(text = ''): EngineKeys | undefined {
  const [, encryption, access] = /^([0-9a-f]{64})\n([0-9a-f]{48})\s*$/.exec(text) ?? [];
  return encryption && access ? { id: digest(encryption, access), encryption, access } : undefined;
}

/** Returns the keys, or undefined if their file is missing or damaged. */
export const readEngineKeys = async (home: Home): Promise<EngineKeys | undefined> =>
  parseKeys(await readKeyFile(home));

/** Returns the keys, and creates new ones if their file is missing or damaged. */
export async function ensureEngineKeys(home: Home): Promise<EngineKeys> {
  for (;;) {
    const text = await readKeyFile(home);
    const keys = parseKeys(text);
    if (keys) return keys;
    createHome(home);
    if (text !== undefined) await rm(keyFile(home), { force: true });
    await createFile(
      keyFile(home),
      [32, 24].map((size) => `${randomBytes(size).toString('hex')}\n`).join(''),
    );
  }
}

export function isAccessKey({ access }: EngineKeys, given: string): boolean {
  return timingSafeEqual(Buffer.from(digest(access)), Buffer.from(digest(given)));
}
