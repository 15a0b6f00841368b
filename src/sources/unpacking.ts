import { constants, inflateSync } from 'node:zlib';
import { Unzip, UnzipInflate, unzipSync } from 'fflate';
import { codeOf, type OncelyError } from '../contracts/errors.ts';
import { LIMITS, tooLarge } from '../contracts/limits.ts';
import { lockedOffice } from './guess.ts';
import { badSource, nameOf, type Source } from './reading.ts';

/** The archive is inflated in steps of this size, so that one step cannot go far past the limit. */
const STEP = 16 * 1024;

/** Unzips the parts of an Office file whose names match. */
export function unpackOfficeFile(source: Source, names = /./): Record<string, Uint8Array> {
  checkOfficeFile(source);
  return unzipSync(source.bytes, { filter: ({ name }) => names.test(name) });
}

/** Refuses an Office file that is encrypted, or that unpacks to more than the limit, whatever its headers claim. */
function checkOfficeFile(source: Source): void {
  const bytes = toBuffer(source);
  if (bytes.toString('hex', 0, 4) === 'd0cf11e0') throw lockedOffice(source);
  let claimed = 0;
  const listed = new Set<string>();
  unzipSync(bytes, {
    filter: ({ name, originalSize }) => {
      claimed += originalSize;
      listed.add(name);
      return false;
    },
  });
  if (claimed > LIMITS.unpackedBytes) throw unpacksTooFar(source);

  let inflated = 0;
  const unzip = new Unzip((file) => {
    listed.delete(file.name);
    file.ondata = (error, chunk) => {
      if (error) throw error;
      inflated += chunk.length;
      if (inflated > LIMITS.unpackedBytes) throw unpacksTooFar(source);
    };
    file.start();
  });
  unzip.register(UnzipInflate);
  for (let at = 0; at < bytes.length; at += STEP)
    unzip.push(bytes.subarray(at, at + STEP), at + STEP >= bytes.length);
  if (listed.size > 0)
    throw badSource(source, 'is damaged: its list of parts does not match its content. Save it again.');
}

/** Refuses a PDF whose deflated streams unpack past the limit. */
export function checkPdfStreams(source: Source): void {
  const bytes = toBuffer(source);
  let room: number = LIMITS.unpackedBytes;
  for (let at = bytes.indexOf('stream'); at >= 0; ) {
    const end = bytes.indexOf('endstream', at);
    if (end < 0) return;
    const start = at + (bytes[at + 6] === 0x0d ? 8 : 7);
    try {
      room -= inflateSync(bytes.subarray(start, end), {
        maxOutputLength: room + 1,
        finishFlush: constants.Z_SYNC_FLUSH,
      }).length;
    } catch (error) {
      // Any other failure means that the stream is not deflated.
      if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') room = -1;
    }
    if (room < 0) throw unpacksTooFar(source);
    at = bytes.indexOf('stream', end + 9);
  }
}

function toBuffer({ bytes }: Source): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function unpacksTooFar(source: Source): OncelyError {
  return tooLarge(`${nameOf(source)}, once unpacked,`, LIMITS.unpackedBytes, 'File it in parts.');
}
