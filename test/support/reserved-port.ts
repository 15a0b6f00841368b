import { once } from 'node:events';
import { createServer } from 'node:net';

/** Below the engine's ports, and below those that the system hands to connections and to `listen(0)`. */
const [FIRST, END] = [15_000, 20_000];

async function listenOn(port) {
  const server = createServer().listen(port, '127.0.0.1').unref();
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (error.code !== 'EADDRINUSE') throw error;
  }
}

/** A port for a program that binds it later. Holding the port next to it keeps it from every other caller. */
export async function reservedPort() {
  for (let port = FIRST; port < END; port += 2) {
    const claim = await listenOn(port + 1);
    const probe = claim && (await listenOn(port));
    if (!probe) continue;
    await once(probe.close(), 'close');
    return port;
  }
  throw new Error(`No port from ${FIRST} to ${END} is free.`);
}
