import { readFile } from 'node:fs/promises';
import { OncelyError } from '../contracts/errors.ts';
import type { Page } from '../fetch/guarded-fetch.ts';
import { checkUrl, withoutQuery } from '../fetch/url.ts';
import type { GivenSource } from '../filing/intake/options.ts';
import { parseContentType } from '../sources/web-page.ts';
import type { Backend } from './backend.ts';
import { webFetch } from './web-fetch.ts';

/**
 * Fetches a web page so that issues can be filed from it. File paths that the page mentions are never attached,
 * because the result has no folder to look them up in. A dry run fetches the page in this process, without starting
 * Temporal.
 */
export async function fetchSource(
  backend: Backend,
  url: string,
  allow: string[],
  dryRun: boolean,
): Promise<GivenSource> {
  const fetchPage = dryRun ? fetchInProcess : fetchInWorker;
  const { contentType, finalUrl, body } = await fetchPage(backend, url, allow);
  const { suffix = '', charset } = parseContentType(contentType);
  const { host, pathname } = new URL(finalUrl);
  const name = host + pathname.replace(/\/$/, '');
  return {
    name: name.endsWith(suffix) ? name : name + suffix,
    bytes: [body],
    origin: checkUrl(url).href,
    encoding: charset,
  };
}

type Fetched = Pick<Page, 'contentType' | 'finalUrl' | 'body'>;

async function fetchInWorker(backend: Backend, url: string, allow: string[]): Promise<Fetched> {
  const {
    id,
    error,
    path,
    contentType = '',
    finalUrl = url,
  } = await webFetch.verbs(backend).fetch({ url, allow, raw: true });
  if (error || !path)
    throw new OncelyError(error?.code ?? 'unreachable', error?.message ?? `The fetch ${id} was cancelled.`);
  return { contentType, finalUrl, body: await readFile(path) };
}

async function fetchInProcess(backend: Backend, url: string, allow: string[]): Promise<Fetched> {
  const { guardedFetch, TransientError } = await import('../fetch/guarded-fetch.ts');
  const { allowedBySettings } = await import('../fetch/settings.ts');
  const page = await guardedFetch(url, {
    allow: [...allow, ...(await allowedBySettings(backend.home))],
  }).catch((error: unknown) => {
    throw error instanceof TransientError ? new OncelyError('unreachable', error.message) : error;
  });
  if (page.status < 400) return page;
  throw new OncelyError('http_status', `${withoutQuery(page.finalUrl)} answered with status ${page.status}.`);
}
