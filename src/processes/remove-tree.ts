import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Deletes a folder that a command has written in. It may hold read-only folders, as Go's module cache does. */
export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true });
  await remove().catch(() => promisify(execFile)('/bin/chmod', ['-R', 'u+rwX', path]).then(remove, remove));
}
