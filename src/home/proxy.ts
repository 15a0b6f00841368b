/** Sends requests through the proxy that the user's HTTPS_PROXY, HTTP_PROXY and NO_PROXY name. */
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';

const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(hostname);

/**
 * Creates a connection pool for the URL. Loopback addresses bypass the proxy. The pool has no timeout for a response,
 * so the caller must set one.
 */
export function newDispatcher(url: URL): Dispatcher {
  // Many proxies allow CONNECT only to port 443, so plain HTTP requests are not tunnelled.
  return isLoopback(url)
    ? new Agent({ headersTimeout: 0 })
    : new EnvHttpProxyAgent({ headersTimeout: 0, proxyTunnel: false });
}
