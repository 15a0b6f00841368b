/** Reads the system's table of processes: /proc on Linux, and ps on macOS. */
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { codeOf } from '../contracts/errors.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  /** Its process group, which has the PID of the process that began it. */
  group: number;
  start: string;
  /** It has ended, and only waits for its parent to collect it. */
  zombie: boolean;
}

const linux = process.platform === 'linux';

export function readProcess(pid: number): ProcessRow | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  return linux ? fromProc(pid) : fromPs('-p', String(pid))[0];
}

export function readProcesses(): ProcessRow[] {
  return linux ? readdirSync('/proc').flatMap((name) => readProcess(Number(name)) ?? []) : fromPs('-A');
}

/** Gives a test of whether a process was started with `NAME=value` in its environment. macOS hides that of its own programs. */
export function startedWith(variable: string): (pid: number) => boolean {
  if (linux) return (pid) => `\0${readProc(pid, 'environ')}`.includes(`\0${variable}\0`);
  const lines = ps('-A', '-E', '-ww', '-o', 'pid=', '-o', 'command=').filter((line) =>
    line.includes(` ${variable}`),
  );
  const pids = new Set(lines.map((line) => Number.parseInt(line, 10)));
  return (pid) => pids.has(pid);
}

/** Empty for a process that is gone, or is another user's. */
function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '')) return '';
    throw error;
  }
}

function fromProc(pid: number): ProcessRow | undefined {
  const stat = readProc(pid, 'stat');
  // The program's name may hold spaces and brackets, so fields count from its last bracket.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, threads, start] = [fields[0], Number(fields[1]), Number(fields[17]), fields[19]];
  // A process shows as a zombie once its first thread ends, while the others may still run.
  return start === undefined
    ? undefined
    : {
        pid,
        parent,
        group: Number(fields[2]),
        start,
        zombie: (state === 'Z' || state === 'X') && threads <= 1,
      };
}

function fromPs(...which: string[]): ProcessRow[] {
  return ps(...which, '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'state=', '-o', 'lstart=').map(
    (line) => {
      const [pid, parent, group, state = '', ...start] = line.trim().split(/\s+/);
      return {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        start: start.join(' '),
        zombie: state.startsWith('Z'),
      };
    },
  );
}

function ps(...args: string[]): string[] {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const { stdout, error } = spawnSync('/bin/ps', args, {
    encoding: 'utf8',
    env,
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (error) throw error;
  return stdout.split('\n').filter((line) => line.trim());
}
