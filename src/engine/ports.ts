import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** A new one is below the range that the system hands to outgoing connections, so that none takes it while the server is down. */
export async function freePort(preferred?: number, ...taken: number[]): Promise<number> {
  if (preferred && !taken.includes(preferred) && (await isFree(preferred))) return preferred;
  for (;;) {
    const port = randomInt(20_000, 32_000);
    if (!taken.includes(port) && (await claim(port)) && (await isFree(port))) return port;
  }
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
