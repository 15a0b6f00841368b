/**
 * How a browser shows the access key to the proxy in front of Temporal's Web UI. The address that `oncely ui` prints
 * has the key in its path. The page at that address saves the key in the browser's storage, and a script that the proxy
 * adds to the Web UI sends it in a header. A cookie would leak the key, because browsers send cookies to every port on
 * localhost, including those of other users' programs.
 */
import { randomUUID } from 'node:crypto';
import { messageOf, OncelyError } from '../contracts/errors.ts';

export const KEY_HEADER = 'x-oncely-key';
export const TICKETS_PATH = '/tickets';
const TICKET_MS = 60_000;

export const addKeyToUrl = (origin: string, key: string): string => `${origin}/key/${key}`;

/** Splits a request's path into the key that it starts with, if any, and the rest. */
export function splitKeyFromPath(url: string): { key?: string; path: string } {
  const [, key, rest] = /^\/key\/([\w-]+)\/?(.*)$/.exec(url) ?? [];
  return key ? { key, path: `/${rest}` } : { path: url };
}

const SAVED_KEY = `localStorage.getItem('${KEY_HEADER}')`;

/** Builds the page that saves the key, and then goes to the same address without the key. */
export const buildEntryPage = (key: string): string => `<!doctype html><script>
localStorage.setItem('${KEY_HEADER}', '${key}');
location.replace(location.href.replace(/\\/key\\/[\\w-]+\\/?/, '/'));
</script>`;

/** The answer to a request without a key. A browser that has saved the key goes on to the entry page. */
export const LOCKED_PAGE = `<!doctype html><script>
if (${SAVED_KEY}) location.replace('/key/' + ${SAVED_KEY} + location.pathname + location.search);
</script>The Web UI needs its key. Open it from a terminal with: oncely ui --open`;

const SEND_KEY = `<script>{
const send = window.fetch;
window.fetch = (input, options) => {
  const request = new Request(input, options);
  if (new URL(request.url).origin === location.origin) request.headers.set('${KEY_HEADER}', ${SAVED_KEY});
  return send(request);
};
}</script>`;

/** Makes a page of the Web UI send the saved key with each of its requests. */
export const addKeyScript = (html: string): string => html.replace('<head>', `<head>${SEND_KEY}`);

/** A ticket opens the entry page in the key's place, once and within a minute. */
export class Tickets {
  readonly #expiries = new Map<string, number>();

  issue(): string {
    const ticket = randomUUID();
    this.#expiries.set(ticket, Date.now() + TICKET_MS);
    return ticket;
  }

  redeem(ticket: string): boolean {
    const isValid = (this.#expiries.get(ticket) ?? 0) > Date.now();
    this.#expiries.delete(ticket);
    return isValid;
  }
}

/**
 * Returns the Web UI's address with a ticket in place of the key. That address is safe to put on a browser's command
 * line, which other users of the machine can read.
 */
export async function fetchSingleUseUrl(ui: string): Promise<string> {
  try {
    const reply = await fetch(`${ui}${TICKETS_PATH}`, { method: 'POST' });
    if (!reply.ok) throw new Error(`status ${reply.status}`);
    return addKeyToUrl(new URL(ui).origin, (await reply.text()).trim());
  } catch (cause) {
    throw new OncelyError('engine', `The Web UI is not available: ${messageOf(cause)}`);
  }
}
