import { OncelyError } from './errors.ts';

const KB = 1024;
const MB = 1024 * KB;

export const LIMITS = {
  sourceBytes: 50 * MB,
  unpackedBytes: 200 * MB,
  findings: 20_000,
  findingCharacters: 1_000_000,
  attachmentBytes: 100 * MB,
  reminderBytes: 64 * KB,
  fetchBytes: 5 * MB,
  fetchMs: 30_000,
  fetchRedirects: 5,
  urlLength: 2048,
  outputBytes: 1024 * MB,
} as const;

export const PROPOSAL_BYTES = 256 * KB;

export function formatBytes(bytes: number): string {
  const [size, unit] = bytes >= MB ? [bytes / MB, 'MB'] : bytes >= KB ? [bytes / KB, 'KB'] : [bytes, 'bytes'];
  return `${Number(size.toFixed(1))} ${unit}`;
}

export function tooLarge(what: string, limitBytes: number, advice: string): OncelyError {
  return new OncelyError('too_large', `${what} is over the limit of ${formatBytes(limitBytes)}. ${advice}`);
}

/** Builds the error for a source that has more than `limit` of something, such as lines. */
export function tooMany(
  what: string,
  limit: number,
  unit: string,
  advice = 'File it in parts.',
): OncelyError {
  const message = `${what} is over the limit of ${limit.toLocaleString('en')} ${unit}. ${advice}`;
  return new OncelyError('too_large', message);
}

export function tooManyFindings(what: string): OncelyError {
  return new OncelyError(
    'too_large',
    `${what} holds more than ${LIMITS.findings.toLocaleString('en')} findings, the limit for one run. File it in parts.`,
  );
}

export interface Limit {
  bytes: number;
  advice: string;
}

/** Passes the chunks on, and throws as soon as they exceed the limit. `name` starts the error's message. */
export async function* within(
  limit: Limit,
  name: string,
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncIterable<Uint8Array> {
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > limit.bytes) throw tooLarge(name, limit.bytes, limit.advice);
    yield chunk;
  }
}
