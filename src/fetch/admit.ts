import { digest } from '../contracts/digest.ts';
import type { StagedFile } from '../contracts/issue.ts';
import type { WebFetchResult } from '../contracts/web-fetch.ts';
import { addExecution, readExecution, type StoredExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';

export interface FetchRequest {
  url: string;
  allow: string[];
  raw: boolean;
}

export type StoredFetch = StoredExecution<FetchRequest, { result?: WebFetchResult; body?: StagedFile }>;

export const readFetch = (store: Store, id: string): Promise<StoredFetch> => readExecution(store, id);

export function addFetch(store: Store, id: string, request: FetchRequest): Promise<boolean> {
  const { host, pathname } = new URL(request.url);
  return addExecution(store, {
    id,
    request,
    kind: 'webFetch',
    summary: host + pathname,
    requestDigest: digest(request),
    input: {},
  });
}
