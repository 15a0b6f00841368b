/** Finds the images that the user pasted into an agent session, and copies them before Claude Code deletes them. */
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, normalize } from 'node:path';
import type { Home } from '../home/home.ts';
import { findPasted } from '../home/pasted.ts';
import type { HookNotes } from './notes.ts';
import type { HookEvent } from './protocol.ts';

export interface Pasted {
  path: string;
  /** The image's data from the transcript. It is used if the file no longer exists. */
  base64?: string;
}

interface Block {
  type?: string;
  text?: string;
  source?: { data?: string };
}

const OPENING = '[Image: source: ';
const ANNOTATION = /\[Image: source: ((?:[^[\]\n]|\[[^[\]\n]{0,50}\]){1,1000})\]/g;
const TRANSCRIPT_BYTES = 32 * 1024 * 1024;

export async function stagePastedImages(event: HookEvent, home: Home, notes: HookNotes): Promise<void> {
  const transcript = event.transcript_path && expandTilde(event.transcript_path);
  const { lines, end } = transcript ? readNewLines(transcript, notes.searched(transcript)) : { lines: [] };
  const found: Pasted[] = [
    ...findTranscriptImages(lines),
    ...[...findAnnotatedPaths(event.prompt ?? ''), ...listCachedImages(event)].map((path) => ({ path })),
  ];
  const fresh = found.filter(({ path, base64 }) => {
    // A resumed session may reuse file names such as `1.png`, so a file that is newer than its copy is copied again.
    const changedAt = existsSync(path) ? statSync(path).mtimeMs : base64 ? 1 : 0;
    return changedAt > (findPasted(home, path)?.keptAt ?? 0);
  });
  if (fresh.length > 0) await (await import('./keep-images.ts')).keepImages(home, fresh);
  if (transcript && end) notes.markSearched(transcript, end);
}

const expandTilde = (path: string): string => path.replace(/^~(?=\/)/, homedir);

function findAnnotatedPaths(text: string): string[] {
  return [...text.matchAll(ANNOTATION)]
    .map(([, path = '']) => normalize(expandTilde(path.trim())))
    .filter((path) => isAbsolute(path));
}

/**
 * Lists the files in Claude Code's image caches for this session. The three folders below are undocumented. Older
 * versions of Claude Code use the first, and newer versions use the other two.
 */
function listCachedImages({
  session_id: id,
  transcript_path: transcript,
  scratchpad_dir: scratch,
}: HookEvent): string[] {
  if (!id || !/^[\w-]+$/.test(id)) return [];
  const { CLAUDE_CONFIG_DIR, CLAUDE_CODE_TMPDIR } = process.env;
  const temporary = CLAUDE_CODE_TMPDIR || (process.platform === 'darwin' ? '/private/tmp' : '/tmp');
  const folders = [
    join(CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'image-cache', id),
    transcript &&
      join(temporary, `claude-${process.getuid?.()}`, basename(dirname(transcript)), id, 'images'),
    scratch && join(dirname(scratch), 'images'),
  ];
  return [...new Set(folders)].flatMap((folder) =>
    folder && existsSync(folder)
      ? readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
          entry.isFile() ? join(folder, entry.name) : [],
        )
      : [],
  );
}

/**
 * Reads what was added to the transcript since the last prompt. In the result, `lines` is empty unless the new text
 * mentions an image, and `end` is the position at which to continue next time.
 */
function readNewLines(path: string, searched: number): { lines: string[]; end?: number } {
  const size = existsSync(path) ? statSync(path).size : 0;
  if (size === 0 || size === searched) return { lines: [] };
  const from = Math.max(searched < size ? searched : 0, size - TRANSCRIPT_BYTES);
  const bytes = Buffer.allocUnsafe(size - from);
  const fd = openSync(path, 'r');
  const added = bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, from));
  closeSync(fd);
  const lines = added.includes(OPENING) ? added.toString().split('\n') : [];
  return { lines, end: from + added.lastIndexOf('\n') + 1 };
}

/**
 * Finds pasted images in transcript lines. Only the user's own text counts, and only a block made up entirely of
 * `[Image: source: …]` markers. An agent's reply or a tool's output could name any file, so those are ignored.
 */
function findTranscriptImages(lines: string[]): Pasted[] {
  let images: (string | undefined)[] = [];
  return lines.flatMap((line) => {
    const blocks = line.includes(OPENING) || line.includes('"image"') ? parseUserBlocks(line) : [];
    const shown = blocks.filter((block) => block?.type === 'image');
    if (shown.length > 0) images = shown.map(({ source }) => source?.data);
    const paths = blocks.flatMap((block) =>
      block?.type === 'text' && block.text?.replace(ANNOTATION, '').trim() === ''
        ? findAnnotatedPaths(block.text)
        : [],
    );
    if (paths.length === 0) return [];
    const copies = images.length === paths.length ? images : [];
    images = [];
    return paths.map((path, index) => ({ path, base64: copies[index] }));
  });
}

function parseUserBlocks(line: string): Block[] {
  try {
    const { type, isSidechain, message } = JSON.parse(line);
    if (type !== 'user' || isSidechain) return [];
    return Array.isArray(message.content)
      ? message.content
      : [{ type: 'text', text: String(message.content) }];
  } catch {
    // The line is not valid JSON. The first line that was read may be cut off, and the last may be half-written.
    return [];
  }
}
