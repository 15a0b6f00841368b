import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';

import { LOOPBACK } from '../contracts/own-request.ts';

/**
 * Returns `preferred` if it is free, and otherwise a random free port. Random ports are below the system's ephemeral
 * range, so that no outgoing connection takes one while the server is down.
 */
export async function freePort(preferred?: number, ...taken: number[]): Promise<number> {
  if (preferred && !taken.includes(preferred) && (await isFree(preferred))) return preferred;
  for (;;) {
    const port = randomInt(20_000, 32_000);
    if (!taken.includes(port) && (await claim(port)) && (await isFree(port))) return port;
  }
}

/**
 * Ports on the Fetch standard's "bad ports" list, to which browsers refuse to connect. Temporal's metrics and Web UI
 * servers do not check who calls them, so they listen on these ports, where no web page can reach them. Ports in
 * common use, such as those of NFS and X11, are left out.
 */
const BLOCKED = {
  metrics: [1719, 1720, 3659, 4045, 6665, 6668, 6666, 6667],
  webUi: [10_080, 6566, 6697, 6669, 1723],
};
const claimed = new Set<number>();

/** Returns a free port to which browsers refuse to connect, or undefined if all such ports are in use. */
export async function blockedPort(use: keyof typeof BLOCKED): Promise<number | undefined> {
  for (const port of BLOCKED[use]) {
    if (!(await isFree(port)) || !(claimed.has(port) || (await claim(port)))) continue;
    claimed.add(port);
    return port;
  }
  return undefined;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = createServer().listen(port, LOOPBACK, () => probe.close(() => resolve(true)));
    probe.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
  });
}

/**
 * Keeps other oncely processes from choosing this TCP port, by holding the UDP port of the same number until this
 * process exits. That is needed because the server binds the TCP port only a second or more after it is chosen.
 */
function claim(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const socket = createSocket('udp4').unref();
    socket.bind(port, LOOPBACK, () => resolve(true));
    socket.on('error', (error: NodeJS.ErrnoException) => {
      socket.close();
      if (error.code === 'EADDRINUSE') resolve(false);
      else reject(error);
    });
  });
}
