import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** Gives a function that returns what the file has gained since the last call, or since this one. */
export function tail(path: string): () => string {
  let offset: number | undefined;
  const read = (): string => {
    const fd = openSync(path, 'a+');
    const { size } = fstatSync(fd);
    // The keeper cuts a long log.
    const from = (offset ?? size) > size ? 0 : (offset ?? size);
    const bytes = Buffer.alloc(size - from);
    offset = from + readSync(fd, bytes, 0, bytes.length, from);
    closeSync(fd);
    return String(bytes);
  };
  read();
  return read;
}
