export const LOOPBACK = '127.0.0.1';

type Headers = Record<string, string | string[] | undefined>;

/**
 * Whether a request to a loopback port comes from the address bar, from that port's own pages, or from a program that
 * is no browser. A web page can send requests there too, and can point its own name at loopback to read the answers.
 */
export function isUsersOwn(headers: Headers, port: number): boolean {
  const { host, origin, referer, 'sec-fetch-site': site = 'none' } = headers;
  return (
    isOwnHost(host, port) &&
    (site === 'none' || site === 'same-origin') &&
    [origin, referer].every((from) => !from || URL.parse(String(from))?.origin === `http://${host}`)
  );
}

/** Whether the user followed a link from a page on the port `from` to the port `port`. */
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
