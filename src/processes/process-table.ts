/** Reads the system's table of processes: /proc on Linux, and ps on macOS. */
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { codeOf } from '../contracts/errors.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  /** The ID of the process group, which is the PID of the group's leader. */
  group: number;
  start: string;
  /** The process has exited, but its parent has not reaped it yet. */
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

/**
 * Returns a function that tests whether a process has `NAME=value` in its environment. On macOS the test is always
 * false for Apple's own programs, whose environment is hidden.
 */
export function startedWith(variable: string): (pid: number) => boolean {
  if (linux) return (pid) => `\0${readProc(pid, 'environ')}`.includes(`\0${variable}\0`);
  const lines = ps('-A', '-E', '-ww', '-o', 'pid=', '-o', 'command=').filter((line) =>
    line.includes(` ${variable}`),
  );
  const pids = new Set(lines.map((line) => Number.parseInt(line, 10)));
  return (pid) => pids.has(pid);
}

/** Reads a file in /proc/PID. It returns an empty string if the process is gone or belongs to another user. */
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
  // The program's name may contain spaces and parentheses, so the fields are counted from the last `)`.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, threads, start] = [fields[0], Number(fields[1]), Number(fields[17]), fields[19]];
  // Linux shows a process as a zombie once its main thread exits, even if other threads still run. So the thread count
  // is checked too.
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
