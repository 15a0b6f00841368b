export const LOOPBACK = '127.0.0.1';

type Headers = Record<string, string | string[] | undefined>;

/**
 * Whether a request to a local port comes from the browser's address bar, from that port's own pages, or from a program
 * other than a browser. This blocks cross-site requests and DNS rebinding from other web pages.
 */
export function isUsersOwn(headers: Headers, port: number): boolean {
  const { host, origin, referer, 'sec-fetch-site': site = 'none' } = headers;
  return (
    isOwnHost(host, port) &&
    (site === 'none' || site === 'same-origin') &&
    [origin, referer].every((from) => !from || URL.parse(String(from))?.origin === `http://${host}`)
  );
}

/** Whether the request is the user following a link to the local port `port` from a page on the local port `from`. */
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
