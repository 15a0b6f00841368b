import { OncelyError } from '../contracts/errors.ts';
import type { Issue, IssueChange, IssueQuery, StagedFile } from '../contracts/issue.ts';
import type { IssueRun } from '../contracts/issue-run.ts';
import type { StartOptions, TargetOptions } from '../contracts/options.ts';
import { idFor } from '../store/executions.ts';
import { localTargets } from '../store/local-issues.ts';
import { heldPath } from '../store/staged.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { withTracker } from '../trackers/with-tracker.ts';
import type { Backend } from './backend.ts';
import { issueRun } from './issue-run.ts';
import { launch } from './lifecycle.ts';

export interface ChangeOptions extends IssueChange, TargetOptions, StartOptions {
  /** Makes the change wait for `review`. Default: it is made immediately. */
  review?: boolean;
}

export interface IssueVerbs {
  /** Lists a tracker's issues, ordered by number. It does not start the engine. */
  issues(query?: IssueQuery & TargetOptions): Promise<Issue[]>;
  issue(number: number, options?: TargetOptions): Promise<Issue>;
  /**
   * Comments on an issue, closes, reopens or relabels it. That is a run, with its audit log, and `undo` takes it back.
   *
   *     await oncely.changeIssue(12, { comment: 'Works as designed.', state: 'closed', reason: 'not_planned' });
   */
  changeIssue(number: number, options: ChangeOptions): Promise<IssueRun>;
  /** Closes an issue with `changeIssue` and returns it. Throws if it could not be closed. */
  closeIssue(number: number, options?: TargetOptions & Pick<IssueChange, 'reason'>): Promise<Issue>;
  /** Lists the local trackers that have at least one issue, in the form that `to` takes. */
  localTrackers(): Promise<string[]>;
  /** Returns the path of a file that is attached to a local issue, or to a finding that is waiting for a review. */
  attachment(file: StagedFile): Promise<string>;
}

export function issueVerbs(backend: Backend): IssueVerbs {
  const use = async <T>({ to, choose }: TargetOptions, work: (tracker: Tracker) => Promise<T>): Promise<T> =>
    withTracker(await backend.store(), { ...backend, choose }, to, work);

  async function changeIssue(number: number, options: ChangeOptions): Promise<IssueRun> {
    const { admitChange, checkChange } = await import('../filing/life/store-change-run.ts');
    checkChange(options);
    const id = idFor(options.id);
    const [target, issue] = await use(
      options,
      async (tracker) => [tracker.target, await tracker.get(number)] as const,
    );
    await admitChange(backend, id, target, issue, options, options.review ?? false);
    return issueRun.present(backend, await launch(backend, id, options));
  }

  return {
    issues: ({ search, ...query } = {}) =>
      use(query, async (tracker) => {
        if (search === undefined) return tracker.list(query);
        await tracker.refresh(0);
        const issues = await tracker.listKnown(query);
        return search ? (await import('../filing/identity/search.ts')).searchIssues(issues, search) : issues;
      }),

    issue: (number, options = {}) => use(options, (tracker) => tracker.get(number)),

    changeIssue,

    localTrackers: async () => localTargets(await backend.store()),

    attachment: async (file) => heldPath(await backend.store(), file),

    async closeIssue(number, { to, choose, reason } = {}) {
      const { target, error, findings } = await changeIssue(number, { to, choose, reason, state: 'closed' });
      const problem = error ?? findings[0]?.error;
      if (problem) throw new OncelyError(problem.code, problem.message);
      return use({ to: target }, (tracker) => tracker.get(number));
    },
  };
}
