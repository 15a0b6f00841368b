/**
 * Writes and reads a command's output on disk. The output is split into numbered segment files. A segment is a series
 * of frames. Each frame has one byte that says stdout or stderr, four bytes for the length, and then the data. When
 * the output exceeds the size limit, the oldest segment is deleted.
 */

import { closeSync, openSync, rmSync, writevSync } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { tolerateSystemError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import type { LogChunk } from '../contracts/options.ts';

type Stream = LogChunk['stream'];

const HEADER = 5;
const SEGMENTS = 128;
const PREFIX = 'output-';

const segmentPath = (folder: string, number: number): string => join(folder, PREFIX + number);

const unlessMissing = tolerateSystemError('ENOENT');

export class OutputWriter {
  readonly #folder: string;
  readonly #segmentBytes: number;
  #number = -1;
  #size = 0;
  #fd: number | undefined;

  constructor(folder: string, limitBytes: number = LIMITS.outputBytes) {
    this.#folder = folder;
    this.#segmentBytes = limitBytes / SEGMENTS;
  }

  /**
   * Appends a chunk of output. It returns false instead of throwing if the write failed, so that the command keeps
   * running.
   */
  write({ stream, bytes }: LogChunk): boolean {
    const header = Buffer.alloc(HEADER, stream === 'stdout' ? 1 : 2);
    header.writeUInt32BE(bytes.length, 1);
    const length = HEADER + bytes.length;
    try {
      if (this.#size + length > this.#segmentBytes) this.#close();
      if (this.#fd === undefined) {
        rmSync(segmentPath(this.#folder, this.#number + 1 - SEGMENTS), { force: true });
        this.#fd = openSync(segmentPath(this.#folder, this.#number + 1), 'wx', 0o600);
        this.#number++;
      }
      this.#size += length;
      if (writevSync(this.#fd, [header, bytes]) === length) return true;
    } catch {}
    // The frame may be half-written, and nothing after it could be read. So the next write starts a new segment.
    this.#close();
    return false;
  }

  #close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
    this.#size = 0;
  }
}

const READ_BYTES = 1024 * 1024;
const CUT: LogChunk = {
  stream: 'stderr',
  bytes: Buffer.from('[oncely: older output was cut here, to stay within the limit]\n'),
};

/** Reads a command's output. It remembers its position, so each call of `unread` yields only what is new. */
export class OutputReader {
  readonly #folder: string;
  #number = 0;
  #offset = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Moves the position to the last `segments` segment files, and returns whether any output was skipped. */
  async skipToLast(segments: number): Promise<boolean> {
    this.#number = Math.max(((await listSegments(this.#folder)).at(-1) ?? 0) + 1 - segments, 0);
    return this.#number > 0;
  }

  async *unread(): AsyncIterable<LogChunk> {
    // The segments are listed before any is read. All but the last in the list are complete by then, so moving on to
    // the next segment cannot skip output.
    for (const number of await listSegments(this.#folder)) {
      if (number < this.#number) continue;
      const file = await open(segmentPath(this.#folder, number)).catch(unlessMissing);
      if (!file) continue;
      try {
        if (number > this.#number + (this.#offset > 0 ? 1 : 0)) yield CUT;
        if (number > this.#number) [this.#number, this.#offset] = [number, 0];
        for (let from = -1; from < this.#offset; ) {
          from = this.#offset;
          const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(READ_BYTES), 0, READ_BYTES, from);
          for (let at = 0; at + HEADER <= bytesRead; ) {
            const end = at + HEADER + buffer.readUInt32BE(at + 1);
            if (end > bytesRead) break;
            this.#offset = from + end;
            yield {
              stream: buffer[at] === 1 ? 'stdout' : 'stderr',
              bytes: buffer.subarray(at + HEADER, end),
            };
            at = end;
          }
        }
      } finally {
        await file.close();
      }
    }
  }
}

async function listSegments(folder: string): Promise<number[]> {
  const names = (await readdir(folder).catch(unlessMissing)) ?? [];
  return names
    .flatMap((name) => (name.startsWith(PREFIX) ? Number(name.slice(PREFIX.length)) : []))
    .sort((a, b) => a - b);
}

/** Returns a string that changes whenever the command writes more output. */
export async function endOfOutput(folder: string): Promise<string> {
  const last = (await listSegments(folder)).at(-1) ?? 0;
  return `${last}:${(await stat(segmentPath(folder, last)).catch(unlessMissing))?.size}`;
}

/** Returns the last `limit` bytes of stdout and of stderr as text. `cut` is true if there was more. */
export async function readTail(
  folder: string,
  limit: number,
): Promise<Record<Stream, string> & { cut: boolean }> {
  const reader = new OutputReader(folder);
  let cut = await reader.skipToLast(2);
  const chunks: Record<Stream, Uint8Array[]> = { stdout: [], stderr: [] };
  for await (const { stream, bytes } of reader.unread()) chunks[stream].push(bytes);
  const tail = (stream: Stream): string => {
    const whole = Buffer.concat(chunks[stream]);
    cut ||= whole.length > limit;
    return whole.subarray(-limit).toString();
  };
  return { stdout: tail('stdout'), stderr: tail('stderr'), cut };
}
