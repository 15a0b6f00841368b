import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import type { Issue, IssueQuery } from '../contracts/issue.ts';
import type { TargetOptions } from '../filing/options.ts';
import { newId } from '../store/executions.ts';
import { NotYet } from '../store/once.ts';
import type { Tracker } from '../trackers/tracker.ts';
import type { Backend } from './backend.ts';
import { targetContext } from './target-context.ts';

export interface IssueVerbs {
  /** A tracker's issues, in order of number. It needs no engine. */
  issues(query?: IssueQuery & TargetOptions): Promise<Issue[]>;
  issue(number: number, options?: TargetOptions): Promise<Issue>;
  closeIssue(number: number, options?: TargetOptions): Promise<Issue>;
}

/** A person is waiting, so a longer pause is an error. */
const PATIENCE_MS = 15_000;

export function issueVerbs(backend: Backend): IssueVerbs {
  return {
    issues: ({ search, ...query } = {}) =>
      withTracker(backend, query, async (tracker) => {
        const issues = await tracker.list(query);
        return search ? (await import('../filing/similar.ts')).searchIssues(issues, search) : issues;
      }),

    issue: (number, options = {}) => withTracker(backend, options, (tracker) => tracker.get(number)),

    closeIssue(number, options = {}) {
      // Closing twice is harmless, and an issue that was reopened must close again, so each request has its own key.
      const author = newId();
      return withTracker(backend, options, async (tracker) => {
        await tracker.close({ key: digest('close', number, author), author }, number);
        return tracker.get(number);
      });
    },
  };
}

export async function withTracker<T>(
  backend: Backend,
  options: TargetOptions,
  use: (tracker: Tracker) => Promise<T>,
): Promise<T> {
  const { resolveTarget, secretsFor } = await import('../trackers/targets/target.ts');
  const { openTracker } = await import('../trackers/open.ts');
  const context = targetContext(backend, options);
  const { target } = await resolveTarget(options.to, context);
  const tracker = await openTracker(await backend.store(), target, await secretsFor(target, context));
  for (const deadline = Date.now() + PATIENCE_MS; ; ) {
    try {
      return await use(tracker);
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
      if (error.until > deadline) {
        throw new OncelyError(
          'unreachable',
          `${target}: ${error.message}. Try again after ${new Date(error.until).toLocaleTimeString()}.`,
        );
      }
      await sleep(error.until - Date.now());
    }
  }
}
