/** Sends requests through the proxy that the user's HTTPS_PROXY, HTTP_PROXY and NO_PROXY name. */
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';

const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(hostname);

/** A new pool of connections for this URL's host. The caller brings the deadlines. */
export function newDispatcher(url: URL): Dispatcher {
  // Many proxies tunnel only to port 443, so plain HTTP asks for no tunnel.
  return isLoopback(url)
    ? new Agent({ headersTimeout: 0 })
    : new EnvHttpProxyAgent({ headersTimeout: 0, proxyTunnel: false });
}
