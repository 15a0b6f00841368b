import { badInput, notAllowed, OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';

/** Parses and checks a URL that a user gave. For the target of a redirect, pass the previous URL as `base`. */
export function checkUrl(written: string, base?: URL): URL {
  const what = base ? `The redirect from ${base.host}` : 'The URL';
  const tooLong = new OncelyError('too_large', `${what} is longer than ${LIMITS.urlLength} characters.`);
  if (written.length > LIMITS.urlLength) throw tooLong;
  if (!URL.canParse(written, base?.href)) {
    throw badInput(`${what} is not valid. Write it in full, as in https://example.com/page.`);
  }
  const url = new URL(written, base);
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    throw notAllowed(`${what} starts with ${url.protocol}, and only http: and https: are fetched.`);
  }
  if (url.username || url.password) {
    throw notAllowed(`${what} holds credentials, which oncely never sends. Leave out the part before the @.`);
  }
  url.hash = '';
  if (url.href.length > LIMITS.urlLength) throw tooLong;
  return url;
}

/** Removes the query, which often contains a token. The URL can then be stored in a workflow's history or an issue. */
export const withoutQuery = (url: string): string => url.replace(/[?#].*/s, '');
