/** Requests to the page's server. */
import { OncelyError, type Problem } from '../../contracts/errors.ts';
import type { StagedFile } from '../../contracts/issue.ts';

/** Read for each request, so that a new key from another tab serves this one too. */
const key = (): string => localStorage.getItem('key') ?? '';

/** Moves the key out of the address, where it would stay in the history. */
export async function takeKey(): Promise<void> {
  const query = new URLSearchParams(location.search);
  history.replaceState(null, '', `/${location.hash}`);
  const ticket = query.get('ticket');
  const given = ticket
    ? await post<string>(`tickets/${encodeURIComponent(ticket)}`, {}).catch(() => null)
    : query.get('key');
  if (given) localStorage.setItem('key', given);
}

/** Throws OncelyError, with the code `unreachable` if the server gave no answer. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${key()}` };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => {
    throw new OncelyError(
      'unreachable',
      'oncely did not answer. Once it is back, look whether this was done.',
    );
  });
  if (response.status < 400) return response;
  const { code, message }: Problem = (await response.json()).error;
  throw new OncelyError(code, message);
}

export async function post<T>(path: string, body: object): Promise<T> {
  const init = { method: 'POST', body: body instanceof FormData ? body : JSON.stringify(body) };
  return (await request(path, init)).json();
}

export const executionPath = (id: string): string => `executions/${encodeURIComponent(id)}`;

export function attachmentUrl({ name, sha256, size }: StagedFile): string {
  return `/api/attachments/${sha256}?${new URLSearchParams({ name, size: String(size), key: key() })}`;
}
