/**
 * A small program that copies its stdin into a command's named pipe, like `cat`, and records the input's size and hash.
 */
import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { CommandFolder } from './command-folder.ts';

const folder = new CommandFolder(process.argv[2] ?? '');
const pipe = await open(folder.stdin, 'w');
const hash = createHash('sha256');
let bytes = 0;
for await (const chunk of process.stdin) {
  hash.update(chunk);
  bytes += chunk.length;
  // The write fails if the command has closed its stdin, which it is allowed to do.
  await pipe.writeFile(chunk).catch(() => {});
}
// The hash is saved before the pipe is closed, so it is on disk before the command sees the end of its input.
if (bytes > 0) await folder.write('fed', { bytes, sha256: hash.digest('hex') });
await pipe.close();
