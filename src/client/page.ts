import { LOOPBACK } from '../contracts/own-request.ts';
import type { Backend } from './backend.ts';
import { readChecked } from './lifecycle.ts';

export interface OpenOptions {
  /** The ID of the execution to show. Default: the list of everything that needs the user's attention. */
  id?: string;
  /**
   * If true, the URL works only once, and only within a minute. Set this if you pass the URL on a browser's command
   * line, because other users of the machine can read command lines.
   */
  singleUse?: boolean;
}

export async function openPage(
  backend: Backend,
  { id, singleUse }: OpenOptions = {},
): Promise<{ url: string }> {
  await (id === undefined ? backend.store() : readChecked(backend, id));
  await backend.engine();
  const { port, key } = await (await import('../engine/page-process.ts')).ensurePage(backend);
  const url = new URL(`http://${LOOPBACK}:${port}/?key=${key}`);
  if (singleUse) {
    const made = await fetch(new URL(`/api/tickets${url.search}`, url), { method: 'POST' });
    url.search = `ticket=${await made.json()}`;
  }
  if (id !== undefined) url.hash = `/executions/${encodeURIComponent(id)}`;
  return { url: url.href };
}
