export const LOOPBACK = '127.0.0.1';

type Headers = Record<string, string | string[] | undefined>;

/**
 * Returns true if a request to a local port is the user's own. Such a request comes from the browser's address bar,
 * from a page on the same port, or from a program other than a browser. This check blocks cross-site requests and DNS
 * rebinding.
 */
export function isUsersOwn(headers: Headers, port: number): boolean {
  const { host, origin, referer, 'sec-fetch-site': site = 'none' } = headers;
  return (
    isOwnHost(host, port) &&
    (site === 'none' || site === 'same-origin') &&
    [origin, referer].every((from) => !from || URL.parse(String(from))?.origin === `http://${host}`)
  );
}

/**
 * Returns true if the user followed a link from one local server to another. `from` is the port of the page with the
 * link, and `port` is the port that got the request.
 */
export function isLinkFrom(from: number | undefined, headers: Headers, port: number): boolean {
  const referrer = URL.parse(String(headers.referer));
  return (
    from !== undefined &&
    isOwnHost(headers.host, port) &&
    headers['sec-fetch-dest'] === 'document' &&
    headers.origin === undefined &&
    referrer?.protocol === 'http:' &&
    isOwnHost(referrer.host, from)
  );
}

const isOwnHost = (host: unknown, port: number): boolean =>
  host === `${LOOPBACK}:${port}` || host === `localhost:${port}`;
