import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';

import { LOOPBACK } from '../contracts/own-request.ts';

/** A new one is below the range that the system hands to outgoing connections, so that none takes it while the server is down. */
export async function freePort(preferred?: number, ...taken: number[]): Promise<number> {
  if (preferred && !taken.includes(preferred) && (await isFree(preferred))) return preferred;
  for (;;) {
    const port = randomInt(20_000, 32_000);
    if (!taken.includes(port) && (await claim(port)) && (await isFree(port))) return port;
  }
}

/**
 * Browsers never connect to these: they are among the Fetch standard's "bad ports". That guards a port of Temporal's
 * that checks no request. Those with a common use, such as NFS's and X11's, are left out.
 */
const BLOCKED = {
  metrics: [1719, 1720, 3659, 4045, 6665, 6668, 6666, 6667],
  webUi: [10_080, 6566, 6697, 6669, 1723],
};
const claimed = new Set<number>();

/** Undefined if other homes or programs have them all. */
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
 * The server binds its ports a second or more after they are chosen. Holding the UDP port of that number until
 * this process ends keeps another home from choosing it meanwhile.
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
