/** A program that copies stdin into a command's pipe, as `cat` would, and notes what it was. */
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
  // A command need not read all of its input.
  await pipe.writeFile(chunk).catch(() => {});
}
// Before the command sees the end of its input, and so before it ends.
if (bytes > 0) await folder.write('fed', { bytes, sha256: hash.digest('hex') });
await pipe.close();
