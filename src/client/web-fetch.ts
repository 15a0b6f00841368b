import { readFile } from 'node:fs/promises';
import { messageOf } from '../contracts/errors.ts';
import type { StartOptions } from '../contracts/options.ts';
import type { WebFetch } from '../contracts/web-fetch.ts';
import { addFetch, type StoredFetch } from '../fetch/admit.ts';
import { checkUrl } from '../fetch/url.ts';
import { parseContentType, readablePage } from '../sources/web-page.ts';
import { idFor, type StoredExecution } from '../store/executions.ts';
import { stagedPath } from '../store/staged.ts';
import type { Backend } from './backend.ts';
import { type KindHandler, requireFailed } from './kind.ts';
import { launch, relaunch } from './lifecycle.ts';

export interface FetchOptions extends StartOptions {
  url: string;
  /**
   * Private hosts, addresses or ranges that this fetch may reach, in addition to those in the settings. Default: none.
   */
  allow?: string[];
  /** Returns a page's HTML unchanged. By default it is converted to Markdown. */
  raw?: boolean;
}

export interface FetchVerbs {
  /** Fetches a web page. A forbidden address or an HTTP error status ends the execution as `failed`. */
  fetch(options: FetchOptions): Promise<WebFetch>;
}

export const webFetch: KindHandler<WebFetch, FetchVerbs> = {
  verbs: (backend) => ({
    async fetch(options) {
      const { allow = [], raw = false } = options;
      const id = idFor(options.id);
      const url = checkUrl(options.url).href;
      (await import('../fetch/addresses.ts')).parseAllowList(allow);
      await backend.engine();
      await addFetch(await backend.store(), id, { url, allow, raw });
      return present(backend, await launch(backend, id, options));
    },
  }),
  present,

  async retry(backend, stored) {
    requireFailed(stored.execution);
    await relaunch(backend, stored);
  },
};

async function present(backend: Backend, stored: StoredExecution): Promise<WebFetch> {
  const store = await backend.store();
  const { execution, request, details } = stored as StoredFetch;
  const proxy = Object.keys(process.env).find(
    (name) => /^(https?|all)_proxy$/i.test(name) && process.env[name],
  );
  const notes = proxy
    ? [`${proxy} is not used: through a proxy, oncely could not check the address that is reached.`]
    : [];
  const shown: WebFetch = {
    ...execution,
    kind: 'webFetch',
    url: request.url,
    ...details.result,
    content: null,
    notes,
  };
  if (!details.result || !details.body) return shown;

  shown.path = await stagedPath(store, details.body);
  const { text, suffix, charset } = parseContentType(details.result.contentType);
  if (!text) return shown;
  try {
    shown.content = new TextDecoder(charset).decode(await readFile(shown.path));
    if (request.raw || suffix !== '.html') return shown;
    const { title, markdown } = await readablePage(shown.content, details.result.finalUrl);
    return { ...shown, title, content: markdown };
  } catch (error) {
    notes.push(
      `The page could not be made readable (${messageOf(error)}), so its HTML is returned unchanged.`,
    );
    return shown;
  }
}
