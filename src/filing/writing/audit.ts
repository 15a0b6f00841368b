/** Adds the lines of a run's audit log to the store. docs/filing.md describes their format. */
import { randomUUID } from 'node:crypto';
import type { ErrorCode, Problem } from '../../contracts/errors.ts';
import type { Action, IssueRunResult, Outcome } from '../../contracts/issue-run.ts';
import { addLine } from '../../store/audit-lines.ts';
import { amendFinding, countFindings, type FindingRecord, type Result } from '../../store/findings.ts';
import type { Store } from '../../store/store.ts';
import type { StoredRun } from '../run.ts';
import { applyDecision } from './draft.ts';

const HINTS: Partial<Record<ErrorCode, string>> = {
  not_found: 'A retry asks for the same issue. To choose another, file the notes again.',
  tracker_access: 'Fix the token or its permissions, then: oncely retry ID',
  missing_file: 'File the notes again, with the file.',
};

export function withHint(problem: Problem, run: string): Problem {
  const hint = HINTS[problem.code] ?? 'Fix the cause, then: oncely retry ID';
  return { hint: hint.replace('ID', run), ...problem };
}

export async function logStart(store: Store, { execution, request }: StoredRun): Promise<void> {
  const { all: findings } = await countFindings(store, execution.id);
  const { target, sources, doubts, undoes, settings: { key, sync } = {} } = request;
  return addLine(store, execution.id, 'start', {
    event: 'start',
    target,
    sources,
    findings,
    doubts,
    key,
    sync,
    undoes,
  });
}

/**
 * Records a finding's outcome and its audit line in one transaction. It does nothing if the finding already has an
 * outcome.
 */
export function settleFinding(
  store: Store,
  run: StoredRun,
  record: FindingRecord,
  outcome: Outcome,
  result: Result,
  durationMs: number,
): Promise<void> {
  const { id } = run.execution;
  const { index, title, text, source, place, heading, missing } = record.finding;
  const { labels, attachments, title: filedAs } = applyDecision(record);
  return store.atomically(async () => {
    if (!(await amendFinding(store, id, index, { outcome, result }))) return;
    // The line's key is random, so that it is unique. The retry count would not be enough, because a slow attempt from
    // before an `oncely retry` may still record the same finding afterwards.
    await addLine(store, id, `finding/${index}/${randomUUID()}`, {
      event: 'finding',
      ...{ index, title, text, labels, attachments, missing, source, place, heading },
      filedAs: filedAs === title ? undefined : filedAs,
      target: record.decision?.to,
      outcome,
      ...result,
      trace: undefined,
      duplicateOf: outcome === 'exists' ? undefined : record.advice?.duplicateOf,
      durationMs: Math.round(durationMs),
    });
  });
}

export function logEnd(
  store: Store,
  run: StoredRun,
  end: IssueRunResult & { error?: Problem; notes: string[] },
): Promise<void> {
  return addLine(store, run.execution.id, `end/${run.round}`, { event: 'end', ...end });
}

/** Builds the result of a finding for which nothing was written. */
export function emptyResult(action: Action, error?: Problem): Result {
  return { action, issue: null, warnings: [], refused: [], error };
}
