/**
 * The security middleware of the page's server. It checks each request's origin and access key, and sets the security
 * headers.
 */
import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import { isUsersOwn } from '../contracts/own-request.ts';

export interface Guarded {
  port: number;
  key: string;
  /** Called for each request that has the right access key. */
  onUse(): void;
}

const TICKET_MS = 60_000;

/**
 * The Content Security Policy of the app. With Trusted Types, the browser refuses to parse any string as HTML or run it
 * as a script.
 */
const APP_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
/**
 * The Content Security Policy of API responses. It keeps an attachment such as an SVG from running scripts or loading
 * anything when it is opened in its own tab.
 */
const DATA_POLICY =
  "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

const HEADERS = {
  'cache-control': 'no-store',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
};

/**
 * Creates the middleware. A browser proves that it is the user's with a secret, the access key, sent in a header or
 * the URL. A cookie would leak the key, because browsers send cookies to every port on localhost.
 */
export function guard({ port, key, onUse }: Guarded): Hono {
  const tickets = new Map<string, number>();
  const refusal = (message: string): object => ({ error: { code: 'not_allowed', message } });
  const NO_KEY = refusal('This page needs its key. Open it from a terminal with: oncely open');

  return new Hono()
    .use(async (c, next) => {
      if (!isUsersOwn(c.req.header(), port))
        return c.json(refusal('No other page may use this one. Open it with: oncely open'), 403);
      await next();
      const policy = c.req.path.startsWith('/api/') ? DATA_POLICY : APP_POLICY;
      for (const [name, value] of Object.entries({ ...HEADERS, 'content-security-policy': policy }))
        c.header(name, value);
      return undefined;
    })
    .post('/api/tickets/:ticket', (c) => {
      const ticket = c.req.param('ticket');
      const isValid = (tickets.get(ticket) ?? 0) > Date.now();
      tickets.delete(ticket);
      return isValid ? c.json(key) : c.json(NO_KEY, 401);
    })
    .use('/api/*', async (c, next) => {
      const given = c.req.header('authorization')?.replace(/^Bearer /, '') ?? c.req.query('key') ?? '';
      if (!(await timingSafeEqual(given, key))) return c.json(NO_KEY, 401);
      onUse();
      return next();
    })
    .post('/api/tickets', (c) => {
      const ticket = randomUUID();
      tickets.set(ticket, Date.now() + TICKET_MS);
      return c.json(ticket);
    });
}
