import {
  CancellationScope,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
} from '@temporalio/workflow';
import type { WebFetchActivities } from '../activities/web-fetch.ts';
import { problemOf } from '../contracts/errors.ts';
import type { Status } from '../contracts/execution.ts';
import { formatBytes } from '../contracts/limits.ts';
import type { WebFetchInput, WebFetchResult } from '../contracts/web-fetch.ts';
import { LOCAL, REPEATABLE } from './options.ts';
import { refusal, report } from './report.ts';

const ATTEMPTS = 4;

const { admitFetch } = proxyLocalActivities<WebFetchActivities>(LOCAL);

// A GET request changes nothing on the server, so it is simply retried. It needs none of oncely's protection against
// sending a request twice.
const { fetchPage } = proxyActivities<WebFetchActivities>({
  ...REPEATABLE,
  retry: { initialInterval: '500 ms', maximumInterval: '15 seconds' },
});

/** Fetches a page without reaching a private address that the user did not allow. */
export async function webFetch(input: WebFetchInput = {}): Promise<WebFetchResult> {
  const finish = (status: Status): Promise<void> => CancellationScope.nonCancellable(() => report(status));
  const ended = await CancellationScope.nonCancellable(() => admitFetch(input ?? {}));
  if (ended?.result) return ended.result;
  if (ended)
    throw refusal('not_allowed', 'This fetch has ended without a page. Use `oncely retry`, or another ID.');
  try {
    const result = await fetchPage(ATTEMPTS);
    const progress = `${result.status}, ${formatBytes(result.bytes)}`;
    const error = {
      code: 'http_status' as const,
      message: `${result.finalUrl} answered with status ${result.status}.`,
    };
    await finish(result.status < 400 ? { state: 'done', progress } : { state: 'failed', progress, error });
    return result;
  } catch (error) {
    await finish(
      isCancellation(error)
        ? { state: 'cancelled', progress: 'not fetched' }
        : { state: 'failed', progress: 'not fetched', error: problemOf(error) },
    );
    throw error;
  }
}
