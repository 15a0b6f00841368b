import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { onTestFinished, vi } from 'vitest';

/** Makes a proxy this process's for one test. It passes plain requests on to loopback, and refuses tunnels. */
export async function useForwardProxy() {
  const requests = [];
  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    requests.push(`${method} ${url}`);
    const onward = send(url, { hostname: '127.0.0.1', method, headers, agent: false }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward);
  });
  server.on('connect', ({ url }, socket) => {
    requests.push(`CONNECT ${url}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  for (const name of ['http_proxy', 'https_proxy'])
    vi.stubEnv(name, `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv('no_proxy', '');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  /** The same server under an address that oncely does not take for loopback, which it reaches directly. */
  return { requests, notLoopback: (url) => url.replace('127.0.0.1', '0.0.0.0') };
}
