/**
 * The activities of `oncely file`. A run is one such request, and a finding is one item from the user's notes that may
 * become an issue.
 */

import { cancellationSignal } from '@temporalio/activity';
import type { Status } from '../contracts/execution.ts';
import type { IssueRunInput, IssueRunResult } from '../contracts/issue-run.ts';
import { formatUtcTime, literal, shorten } from '../contracts/text.ts';
import { openTrackerFor } from '../filing/intake/project.ts';
import { admitInlineRun } from '../filing/intake/store-inline-run.ts';
import { advise } from '../filing/review/advice.ts';
import { approveRun, rejectRun } from '../filing/review/approve.ts';
import { describeOpenReview } from '../filing/review/open-review.ts';
import { addNotes, readRun, removeDuplicatePosts, type StoredRun } from '../filing/run.ts';
import { logStart } from '../filing/writing/audit.ts';
import { flushLog } from '../filing/writing/audit-log.ts';
import { fileBatch } from '../filing/writing/batch.ts';
import { closeRun, type RunEnding, readEnding } from '../filing/writing/end-run.ts';
import { readSecrets } from '../home/secrets.ts';
import { countFindings, readFindings } from '../store/findings.ts';
import { refuseOvertaken } from '../store/statuses.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { type Dependencies, executionId, runId } from './execution.ts';
import { orPause, type Pause } from './pause.ts';

export interface Batch {
  settled: number;
  /** Some findings are still to be filed without a person's decision. */
  more: boolean;
  held: number;
  /**
   * The question for the user. It is set when filing cannot go on without a decision, unless all remaining findings
   * are held back because they may contain a secret.
   */
  question?: string;
  progress: string;
  pause?: Pause;
}

interface Prepared {
  approved: boolean;
  /**
   * True if the run was approved but its stored state is still `waiting`. That happens if its workflow was lost just
   * after the approval.
   */
  unreported?: boolean;
  findings: number;
  /** A list of the first findings in Markdown, for Temporal's Web UI. */
  preview: string;
}

export type IssueRunActivities = ReturnType<typeof mainActivities>;

const PREVIEWED = 20;

export function mainActivities({ store }: Dependencies) {
  const thisRun = (): Promise<StoredRun> => readRun(store, executionId());
  const openerFor =
    ({ request }: StoredRun) =>
    async (target: string): Promise<Tracker> =>
      openTrackerFor(request.project, store, target, await readSecrets(store.home, executionId()));

  return {
    /**
     * Stores the run if a Temporal client started the workflow directly, without oncely's CLI or SDK. If the run has
     * already ended, this returns how it ended, and the workflow must file nothing more.
     */
    async admitRun(input: IssueRunInput): Promise<RunEnding | undefined> {
      await admitInlineRun(store, executionId(), input);
      return readEnding(store, await thisRun());
    },

    /** Opens the audit log, checks the tracker, and looks for likely duplicates of each finding. */
    prepareRun: (): Promise<Prepared | { pause: Pause }> =>
      orPause(async () => {
        const run = await thisRun();
        const { id } = run.execution;
        const open = openerFor(run);
        await logStart(store, run);
        await flushLog(store, id);
        const tracker = await open(run.request.target);
        await addNotes(store, id, await tracker.check());
        await addNotes(store, id, await tracker.refresh(0));
        const { parent, blockedBy = [] } = run.request;
        for (const number of parent ? [parent, ...blockedBy] : blockedBy) await tracker.get(number);
        await advise(store, id, tracker, open);
        const { all } = await countFindings(store, id);
        if (run.details.approved)
          return {
            approved: true,
            unreported: run.execution.state === 'waiting',
            findings: all,
            preview: '',
          };

        const lines = (await readFindings(store, id, { limit: PREVIEWED })).map(
          ({ finding, advice }) =>
            `${finding.index}. ${advice?.secret ? '(may hold a secret)' : literal(shorten(finding.title, 120))}`,
        );
        if (all > PREVIEWED) lines.push(`\n…and ${all - PREVIEWED} more`);
        for (const { place, message } of run.request.doubts ?? [])
          lines.push(`\nIn doubt, ${literal(`${place}: ${message}`)}`);
        return { approved: false, findings: all, preview: shorten(lines.join('\n'), 10_000) };
      }),

    applyReview: (approved: boolean, decisions: unknown): Promise<void> =>
      approved ? approveRun(store, executionId(), decisions) : rejectRun(store, executionId()),

    /**
     * Files the next few findings. After the last ones, it closes duplicate issues. A duplicate appears if a request
     * reaches the tracker late, after oncely has already sent it again.
     */
    async fileBatch(): Promise<Batch> {
      const run = await thisRun();
      const open = openerFor(run);
      const filed = await orPause(async () => {
        const more = await fileBatch(store, run, open, cancellationSignal());
        if (!more) await removeDuplicatePosts(store, run, open);
        return { more };
      });
      const { all, totals, held } = await countFindings(store, run.execution.id);
      const settled = all - totals.pending;
      const more = 'pause' in filed || filed.more;
      const end = more ? await (await open(run.request.target)).expectedEnd(totals.pending) : undefined;
      const pause = 'pause' in filed ? filed.pause : undefined;
      const progress = [
        `${settled} of ${all} findings`,
        pause?.reason,
        end && `expected to end at ${formatUtcTime(end)}`,
      ];
      const question = more ? undefined : await describeOpenReview(store, run);
      return { settled, more, held, question, pause, progress: progress.filter(Boolean).join('; ') };
    },

    closeRun: async (ending: RunEnding): Promise<IssueRunResult & Status> =>
      closeRun(store, await thisRun(), ending, () => refuseOvertaken(store, executionId(), runId())),
  };
}
