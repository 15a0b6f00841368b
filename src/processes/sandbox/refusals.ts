/**
 * Tells the user what the sandbox refused a command, and which setting allows it. The sandbox's proxy records refused
 * hosts. A refused path leaves no record, so it is recognised by the error that the command printed.
 */
import { dirname, join, normalize } from 'node:path';
import type { CommandFolder } from '../command-folder.ts';
import { readTail } from '../output.ts';
import { findRealPath, isWithin } from './grant.ts';
import type { SandboxReport } from './request.ts';

const OUTPUT_BYTES = 1024 * 1024;
const MOST_PATHS = 10;
const FILE_ERROR =
  /read-only file system|EROFS|operation not permitted|EPERM|permission denied|EACCES|no such file|ENOENT|not found|cannot find|does not exist|nonexistent/i;
const WRITE_ERROR = /read-only file system|EROFS|not permitted|EPERM|cannot (?:create|touch)/i;
const PATH = /(?<![\w./:~-])(?:~|\/[\w.@+-]+)(?:\/[\w.@+-]+)+/g;

export async function describeRefusals(folder: CommandFolder): Promise<string[]> {
  const report = await folder.read('sandbox');
  if (!report) return [];
  const { stdout, stderr } = await readTail(folder.path, OUTPUT_BYTES);
  // In an agent's JSON events, the lines of a tool's output end in an escaped line break.
  const errors = `${stdout}\n${stderr}`
    .split(/\n|\\n/)
    .filter((line) => line.length < 2000 && FILE_ERROR.test(line));
  const paths = new Set(errors.slice(-1000).flatMap((line) => describePaths(line, report)));
  return [
    ...report.refusedHosts.map((host) =>
      describe(`a connection to ${host}`, 'hosts', host.replace(/:(?:443|80)$/, '')),
    ),
    ...[...paths].slice(0, MOST_PATHS),
  ];
}

function describePaths(line: string, { readable, writable, homes: [inside, real] }: SandboxReport): string[] {
  const writes = WRITE_ERROR.test(line);
  return [...line.matchAll(PATH)].flatMap(([written]) => {
    const named = normalize(written.replace(/^~/, () => inside).replace(/\.+$/, ''));
    // A file that is missing from the sandbox's home folder was refused only if the user's own home has it.
    const isInHome = isWithin(named, inside);
    const path = isInHome ? join(real, named.slice(inside.length)) : named;
    const isIn = (folders: string[]): boolean => folders.some((folder) => isWithin(path, folder));
    const shown = isWithin(path, real) ? `~${path.slice(real.length)}` : path;
    // A shell starts its error with its own path, as in `/bin/sh: cannot create FILE`.
    if (isIn([...writable, '/dev', '/proc', '/sys']) || /\/bin\/\w*sh$/.test(path)) return [];
    // oncely makes the commits, and an agent that tries to must not be given git's own files.
    if (writes && path.includes('/.git/')) return [];
    if (writes) return findRealPath(dirname(path)) ? describe(`to write ${shown}`, 'write', shown) : [];
    return findRealPath(path) && !isIn(readable) ? describe(`to read ${shown}`, 'read', shown) : [];
  });
}

const describe = (what: string, setting: string, value: string): string =>
  `The sandbox refused ${what}. To allow that, add ${JSON.stringify(value)} to sandbox.${setting} in oncely.json, or to work.sandbox.${setting} in config.json.`;
