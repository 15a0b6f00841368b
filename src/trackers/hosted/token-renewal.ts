import { type Http, Refusal } from './rest.ts';

export interface Renewal {
  /**
   * The API's URL. Only a 401 from this URL means that the token has expired. The tracker's separate host for uploads
   * also answers 401 to some valid tokens.
   */
  site: string;
  token: string;
  /** Returns a new token. It is called at most once. */
  freshToken(): Promise<string | undefined>;
  httpFor(token: string): Http;
}

/**
 * Retries a request with a new token after a 401. An app's token lasts an hour, and a run may take longer. The retry is
 * safe, because a rejected request did nothing.
 */
export function withTokenRenewal({ site, token, freshToken, httpFor }: Renewal): Http {
  const first = httpFor(token);
  let renewed: Promise<Http | undefined> | undefined;

  async function renew(): Promise<Http | undefined> {
    const fresh = await freshToken();
    if (!fresh || fresh === token) return undefined;
    const http = httpFor(fresh);
    return (url, request) => {
      const authorization = request.headers.authorization?.replace(token, () => fresh) ?? '';
      return http(url, { ...request, headers: { ...request.headers, authorization } });
    };
  }

  return async (url, request) => {
    const http = (await renewed) ?? first;
    try {
      return await http(url, request);
    } catch (error) {
      const expired = error instanceof Refusal && error.status === 401 && url.startsWith(`${site}/`);
      if (!expired || http !== first) throw error;
      renewed ??= renew();
      const next = await renewed;
      if (!next) throw error;
      return next(url, request);
    }
  };
}
