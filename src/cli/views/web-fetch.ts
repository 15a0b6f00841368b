import { formatBytes } from '../../contracts/limits.ts';
import type { WebFetch } from '../../contracts/web-fetch.ts';
import { paragraphs } from '../layout.ts';

export function fetchFacts({
  id,
  state,
  url,
  finalUrl,
  status,
  contentType,
  bytes = 0,
  content,
  path,
  error,
  notes,
}: WebFetch): string {
  return [
    status
      ? `${status} ${finalUrl} (${contentType || 'no type'}, ${formatBytes(bytes)})`
      : (error?.message ?? `Fetch ${id} of ${url} is ${state}.`),
    ...(path && content === null ? [`It is not text. The body is in ${path}`] : []),
    ...notes,
  ].join('\n');
}

export function webFetchView(page: WebFetch): string {
  return paragraphs(fetchFacts(page), page.content);
}
