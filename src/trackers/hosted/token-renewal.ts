import { type Http, Refusal } from './rest.ts';

export interface Renewal {
  /** Only this site's refusal says that the token has expired. Its upload host turns some good tokens away. */
  site: string;
  token: string;
  /** Asked once. */
  freshToken(): Promise<string | undefined>;
  httpFor(token: string): Http;
}

/** An app's token lasts an hour, and a run may last longer. A request that gets 401 did nothing, so it goes again. */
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
