/** Splits long text into pages that are small enough for an agent's context. */
import * as z from 'zod';
import { untrusted } from '../contracts/untrusted.ts';

export const PAGE_BYTES = 16_000;

export const offset = z
  .int()
  .default(0)
  .describe('Where to start reading, in bytes: a nextOffset, or a negative number to count from the end.');

export const Page = z.object({
  text: z.string().describe('Untrusted.'),
  nextOffset: z
    .int()
    .optional()
    .describe('Present if the text was cut. Pass it as "offset" to get the next page.'),
});

type Chunks = Iterable<{ bytes: Uint8Array }> | AsyncIterable<{ bytes: Uint8Array }>;

/**
 * Returns the page of text that starts at byte `wanted`. A negative `wanted` counts from the end. The callback `read`
 * supplies the whole text, and must start from the beginning if it is called again. Only one page is held in memory.
 */
export async function readPage(read: () => Chunks, wanted: number): Promise<z.infer<typeof Page>> {
  let from = wanted;
  if (wanted < 0) for await (const { bytes } of read()) from += bytes.length;
  from = Math.max(from, 0);

  const parts: Uint8Array[] = [];
  let passed = 0;
  for await (const { bytes } of read()) {
    if (passed + bytes.length > from)
      parts.push(bytes.subarray(Math.max(from - passed, 0), from + PAGE_BYTES + 1 - passed));
    passed += bytes.length;
    if (passed > from + PAGE_BYTES) break;
  }
  const bytes = Buffer.concat(parts);
  if (bytes.length <= PAGE_BYTES) return { text: untrusted(bytes.toString()) };
  let end = PAGE_BYTES;
  while (end > PAGE_BYTES - 3 && continuesCharacter(bytes.readUInt8(end))) end--;
  return { text: untrusted(bytes.toString('utf8', 0, end)), nextOffset: from + end };
}

export function readTextPage(text: string, wanted: number): Promise<z.infer<typeof Page>> {
  const bytes = Buffer.from(text);
  return readPage(() => [{ bytes }], wanted);
}

const continuesCharacter = (byte: number): boolean => byte >> 6 === 0b10;
