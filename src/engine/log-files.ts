/**
 * The log files of the background processes. Each process writes straight to a file rather than a pipe, so it keeps
 * running if the process that started it dies.
 */
import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, copyFileSync, openSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../home/home.ts';

const ROLES = ['keeper', 'server', 'worker', 'page'] as const;
export type Role = (typeof ROLES)[number];

const LOG_BYTES = 10 * 1024 * 1024;

export const logFile = (home: Home, role: Role): string => join(home.logs, `${role}.log`);

const fileSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/**
 * Starts a background process that outlives its parent. Pass `log` in `stdio` to send a stream to the process's log
 * file. The result includes a function `lastMessage`, which reads the last error from that log, or else the last line.
 */
export function spawnLogged(
  home: Home,
  role: Role,
  [program = '', ...args]: string[],
  stdio: ('pipe' | 'ignore' | 'log')[],
  env: NodeJS.ProcessEnv,
): { child: ChildProcess; lastMessage: () => string } {
  const path = logFile(home, role);
  const from = fileSize(path);
  const fd = openSync(path, 'a', 0o600);
  const lastMessage = (): string => {
    const lines = readFileSync(path)
      .subarray(from)
      .toString()
      .split('\n')
      .filter((line) => line.trim());
    const line =
      lines.findLast((text) => /"level":60|^\w*Error|^panic/.test(text)) ??
      lines.at(-1) ??
      'it logged no reason';
    return JSON.parse(/"msg":("(?:[^"\\]|\\.)*")/.exec(line)?.[1] ?? JSON.stringify(line));
  };
  try {
    const streams = stdio.map((stream) => (stream === 'log' ? fd : stream));
    return { child: spawn(program, args, { detached: true, cwd: '/', stdio: streams, env }), lastMessage };
  } finally {
    closeSync(fd);
  }
}

/**
 * Rotates each log that is over the size limit to `NAME.log.1`. The file is copied and then truncated, as with
 * logrotate's `copytruncate`, because a running process holds it open and would keep writing to a renamed file.
 */
export function rotateLogs(home: Home): void {
  for (const role of ROLES) {
    const path = logFile(home, role);
    if (fileSize(path) <= LOG_BYTES) continue;
    copyFileSync(path, `${path}.1`);
    truncateSync(path);
  }
}
