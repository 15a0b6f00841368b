import { digest } from '../contracts/digest.ts';
import type { Issue, IssueQuery } from '../contracts/issue.ts';
import type { TargetOptions } from '../contracts/options.ts';
import { newId } from '../store/executions.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { withTracker } from '../trackers/with-tracker.ts';
import type { Backend } from './backend.ts';

export interface IssueVerbs {
  /** A tracker's issues, in order of number. It needs no engine. */
  issues(query?: IssueQuery & TargetOptions): Promise<Issue[]>;
  issue(number: number, options?: TargetOptions): Promise<Issue>;
  closeIssue(number: number, options?: TargetOptions): Promise<Issue>;
}

export function issueVerbs(backend: Backend): IssueVerbs {
  const use = async <T>({ to, choose }: TargetOptions, work: (tracker: Tracker) => Promise<T>): Promise<T> =>
    withTracker(await backend.store(), { ...backend, choose }, to, work);

  return {
    issues: ({ search, ...query } = {}) =>
      use(query, async (tracker) => {
        const issues = await tracker.list(query);
        return search ? (await import('../filing/similar.ts')).searchIssues(issues, search) : issues;
      }),

    issue: (number, options = {}) => use(options, (tracker) => tracker.get(number)),

    closeIssue(number, options = {}) {
      // Closing twice is harmless, and an issue that was reopened must close again, so each request has its own key.
      const author = newId();
      return use(options, async (tracker) => {
        await tracker.close({ key: digest('close', number, author), author }, number);
        return tracker.get(number);
      });
    },
  };
}
