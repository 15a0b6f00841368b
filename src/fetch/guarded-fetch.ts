/**
 * Sends a GET request that connects only to public addresses, or to those that the user has allowed. The check is
 * repeated after every redirect. No proxy is ever used, because a proxy would connect without the check.
 */
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Agent, fetch, type Response } from 'undici';
import { codeOf, messageOf, notAllowed, OncelyError } from '../contracts/errors.ts';
import { LIMITS, within } from '../contracts/limits.ts';
import { parseAllowList, whyNotPublic } from './addresses.ts';
import { checkUrl } from './url.ts';

export interface Page {
  finalUrl: string;
  status: number;
  contentType: string;
  body: Buffer;
  /** The delay that the server asked for in its Retry-After header, if any. */
  retryAfterMs?: number;
}

export interface FetchGuard {
  allow: string[];
  /** Resolves a host name. Default: the system's resolver. */
  resolve?: (name: string) => Promise<LookupAddress[]>;
  /** The time limit for all redirects and the body together. Default: `LIMITS.fetchMs`. */
  deadlineMs?: number;
  /** The size limit for the body. Default: `LIMITS.fetchBytes`. */
  maxBytes?: number;
  /**
   * Returns extra headers for a URL. It is called again after each redirect, so that a token is never sent to another
   * host.
   */
  headersFor?: (url: URL) => Record<string, string>;
  signal?: AbortSignal;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const TRANSIENT_CODES = [
  'ECONNRESET',
  'ECONNREFUSED',
  'EPIPE',
  'ETIMEDOUT',
  'EAI_AGAIN',
  'ENETUNREACH',
  'EHOSTUNREACH',
  'UND_ERR_SOCKET',
  'UND_ERR_CONNECT_TIMEOUT',
];
const HEADERS = { 'user-agent': 'oncely', accept: 'text/markdown, text/html;q=0.9, */*;q=0.8' };

/** A temporary network error, which is worth a retry. All other failures are thrown as OncelyError. */
export class TransientError extends Error {}

export async function guardedFetch(written: string, guard: FetchGuard): Promise<Page> {
  const { deadlineMs = LIMITS.fetchMs } = guard;
  const deadline = AbortSignal.timeout(deadlineMs);
  const signal = guard.signal ? AbortSignal.any([deadline, guard.signal]) : deadline;
  let url = checkUrl(written);
  try {
    for (let redirects = 0; redirects <= LIMITS.fetchRedirects; redirects++) {
      const dispatcher = pinnedTo(await checkedAddresses(url, guard, signal));
      try {
        const response = await fetch(url, {
          dispatcher,
          signal,
          headers: { ...HEADERS, ...guard.headersFor?.(url) },
          redirect: 'manual',
        });
        const location = response.headers.get('location');
        if (!location || !REDIRECTS.includes(response.status))
          return await readPage(url, response, guard.maxBytes ?? LIMITS.fetchBytes);
        url = checkUrl(location, url);
      } finally {
        await dispatcher.destroy();
      }
    }
    throw new OncelyError(
      'unreachable',
      `The page redirects more than ${LIMITS.fetchRedirects} times. Fetch its final address.`,
    );
  } catch (error) {
    if (error instanceof OncelyError || guard.signal?.aborted) throw error;
    if (deadline.aborted)
      throw new OncelyError(
        'unreachable',
        `${url.host} timed out: it did not finish within ${deadlineMs / 1000} s.`,
      );
    const cause = (error as Error).cause ?? error;
    const reason =
      codeOf(cause) === 'ENOTFOUND' ? 'there is no such host' : messageOf(cause) || codeOf(cause);
    const message = `Cannot fetch from ${url.host}: ${reason}.`;
    throw TRANSIENT_CODES.includes(codeOf(cause) ?? '')
      ? new TransientError(message)
      : new OncelyError('unreachable', message);
  }
}

/** Resolves the URL's host once, and throws if any of its addresses is private and not allowed. */
async function checkedAddresses(url: URL, guard: FetchGuard, signal: AbortSignal): Promise<LookupAddress[]> {
  const { resolve = (name: string): Promise<LookupAddress[]> => lookup(name, { all: true }) } = guard;
  const host = url.hostname.replace(/^\[|\]$/g, '');
  signal.throwIfAborted();
  const addresses = isIP(host)
    ? [{ address: host, family: isIP(host) }]
    : await Promise.race([resolve(host), once(signal, 'abort').then(() => Promise.reject(signal.reason))]);
  const allowed = parseAllowList(guard.allow);
  for (const { address } of addresses) {
    const kind = whyNotPublic(address);
    if (!kind || allowed(url, address)) continue;
    const what = address === host ? address : `${host} is at ${address}, which`;
    throw notAllowed(`Refused: ${what} is ${kind}. If you mean it, add --allow ${host}`);
  }
  return addresses;
}

/** Makes the connection use the addresses that were checked, so that DNS rebinding cannot redirect it. */
function pinnedTo(addresses: LookupAddress[]): Agent {
  return new Agent({
    connect: {
      timeout: 7000,
      autoSelectFamily: true,
      lookup: (_name, _options, answer) => answer(null, addresses),
    },
  });
}

async function readPage(url: URL, { body, status, headers }: Response, bytes: number): Promise<Page> {
  // The limit counts decompressed bytes. Decompression stops as soon as it is exceeded.
  const limit = { bytes, advice: 'Download it with another tool.' };
  return {
    finalUrl: url.href,
    status,
    contentType: headers.get('content-type') ?? '',
    body: await buffer(within(limit, `The page from ${url.host}`, body ?? [])),
    retryAfterMs: Number(headers.get('retry-after')) * 1000 || undefined,
  };
}
