import { LOOPBACK } from '../contracts/own-request.ts';
import type { Backend } from './backend.ts';

export interface OpenOptions {
  /** The execution to show. Default: what needs you. */
  id?: string;
  /** The address works once, within a minute. That suits a browser's command line, which other users can read. */
  singleUse?: boolean;
}

export interface PageVerbs {
  /** Serves the page in the background, and gives its address. Whoever has that can do all that the page can. */
  open(options?: OpenOptions): Promise<{ url: string }>;
}

export function pageVerbs(backend: Backend, show: (id: string) => Promise<unknown>): PageVerbs {
  return {
    async open({ id, singleUse } = {}) {
      await (id === undefined ? backend.store() : show(id));
      await backend.engine();
      const { port, key } = await (await import('../engine/page-process.ts')).ensurePage(backend);
      const url = new URL(`http://${LOOPBACK}:${port}/?key=${key}`);
      if (singleUse) {
        const made = await fetch(new URL(`/api/tickets${url.search}`, url), { method: 'POST' });
        url.search = `ticket=${await made.json()}`;
      }
      if (id !== undefined) url.hash = `/executions/${encodeURIComponent(id)}`;
      return { url: url.href };
    },
  };
}
