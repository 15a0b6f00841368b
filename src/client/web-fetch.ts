import { readFile } from 'node:fs/promises';
import { messageOf } from '../contracts/errors.ts';
import type { WebFetch } from '../contracts/web-fetch.ts';
import { addFetch, readFetch } from '../fetch/admit.ts';
import { checkUrl } from '../fetch/url.ts';
import { readablePage, typeOf } from '../sources/web-page.ts';
import { idFor } from '../store/executions.ts';
import { stagedPath } from '../store/staged.ts';
import type { Backend } from './backend.ts';
import { type KindHandler, requireFailed } from './kind.ts';
import { launch, relaunch } from './lifecycle.ts';
import { type StartOptions, waitFor } from './wait.ts';

export interface FetchOptions extends StartOptions {
  url: string;
  /** Private hosts, addresses or ranges to open, beside those in the settings. Default: none. */
  allow?: string[];
  /** Gives a page as it came. Default: as readable Markdown. */
  raw?: boolean;
}

export interface FetchVerbs {
  /** Fetches a page. A refused address or an error status ends it as `failed`. */
  fetch(options: FetchOptions): Promise<WebFetch>;
}

export function fetchVerbs(backend: Backend): FetchVerbs {
  return {
    async fetch(options) {
      const { allow = [], raw = false } = options;
      const id = idFor(options.id);
      const url = checkUrl(options.url).href;
      (await import('../fetch/addresses.ts')).allowanceOf(allow);
      await backend.engine();
      await addFetch(await backend.store(), id, { url, allow, raw });
      await launch(backend, id);
      if (!options.detach) await waitFor(backend, id, options);
      return present(backend, id);
    },
  };
}

export const webFetchKind: KindHandler = {
  present: (backend, { execution }) => present(backend, execution.id),

  async retry(backend, { execution }) {
    requireFailed(execution);
    const { id } = execution;
    await relaunch(backend, id, {});
  },
};

async function present(backend: Backend, id: string): Promise<WebFetch> {
  const store = await backend.store();
  const { execution, request, details } = await readFetch(store, id);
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
  const { text, suffix, charset } = typeOf(details.result.contentType);
  if (!text) return shown;
  try {
    shown.content = new TextDecoder(charset).decode(await readFile(shown.path));
    if (request.raw || suffix !== '.html') return shown;
    const { title, markdown } = await readablePage(shown.content, details.result.finalUrl);
    return { ...shown, title, content: markdown };
  } catch (error) {
    notes.push(`The page could not be made readable (${messageOf(error)}), so it is given as it came.`);
    return shown;
  }
}
