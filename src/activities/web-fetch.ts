import { ApplicationFailure, activityInfo, cancellationSignal } from '@temporalio/activity';
import { badInput, OncelyError } from '../contracts/errors.ts';
import { checkId, hasEnded } from '../contracts/execution.ts';
import type { WebFetchInput, WebFetchResult } from '../contracts/web-fetch.ts';
import { addFetch, readFetch } from '../fetch/admit.ts';
import { allowedBySettings } from '../fetch/settings.ts';
import { checkUrl, withoutQuery } from '../fetch/url.ts';
import { findExecution, saveDetails } from '../store/executions.ts';
import { stage } from '../store/staged.ts';
import { type Dependencies, executionId } from './execution.ts';

export type WebFetchActivities = ReturnType<typeof mainActivities>;

const PASSING_STATUSES = [408, 425, 429, 500, 502, 503, 504];
const LONGEST_PAUSE_MS = 60_000;

const forHistory = (result: WebFetchResult): WebFetchResult => ({
  ...result,
  finalUrl: withoutQuery(result.finalUrl),
});

export function mainActivities({ store }: Dependencies) {
  return {
    /**
     * Stores the fetch if a Temporal client started the workflow directly, without oncely's CLI or SDK. If the fetch
     * has already ended, this returns its result, if it has one.
     */
    async admitFetch({ url }: WebFetchInput): Promise<{ result?: WebFetchResult } | undefined> {
      const id = checkId(executionId());
      if (typeof url === 'string')
        await addFetch(store, id, { url: checkUrl(url).href, allow: [], raw: false });
      else if ((await findExecution(store, id))?.execution.kind !== 'webFetch') {
        throw badInput('Give the page as input, such as {"url": "https://example.com"}.');
      }
      const { execution, details } = await readFetch(store, id);
      return hasEnded(execution.state) ? { result: details.result && forHistory(details.result) } : undefined;
    },

    /**
     * Fetches the page, and saves its body in the store. Temporary failures are retried until `attempts` attempts were
     * made.
     */
    async fetchPage(attempts: number): Promise<WebFetchResult> {
      const { guardedFetch, TransientError } = await import('../fetch/guarded-fetch.ts');
      const id = executionId();
      const { url, allow } = (await readFetch(store, id)).request;
      const last = activityInfo().attempt >= attempts;
      const guard = {
        allow: [...allow, ...(await allowedBySettings(store.home))],
        signal: cancellationSignal(),
      };
      const { body, retryAfterMs, ...page } = await guardedFetch(url, guard).catch((error: unknown) => {
        throw error instanceof TransientError && last ? new OncelyError('unreachable', error.message) : error;
      });
      if (PASSING_STATUSES.includes(page.status) && !last && (retryAfterMs ?? 0) <= LONGEST_PAUSE_MS) {
        throw ApplicationFailure.create({
          message: `The page answered ${page.status}.`,
          nextRetryDelay: retryAfterMs,
        });
      }
      const result = { ...page, bytes: body.length };
      await saveDetails(store, id, { result, body: await stage(store, id, 'page', [body]) });
      return forHistory(result);
    },
  };
}
