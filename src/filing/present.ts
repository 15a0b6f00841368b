import type { IssueRun, RunFinding } from '../contracts/issue-run.ts';
import { countFindings, type FindingRecord, readFindings } from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import { logPath } from './audit-log.ts';
import { decided } from './draft.ts';
import type { StoredRun } from './run.ts';

/** A run as `oncely show` gives it. */
export async function presentRun(
  store: Store,
  { execution, request, details }: StoredRun,
): Promise<IssueRun> {
  const { id } = execution;
  return {
    ...execution,
    kind: 'issueRun',
    target: request.target,
    log: logPath(store.home, id),
    totals: (await countFindings(store, id)).totals,
    findings: (await readFindings(store, id)).map(presentFinding),
    leftovers: request.leftovers,
    notes: [...request.notes, ...details.notes],
    doubts: request.doubts ?? [],
    reading: request.reading,
  };
}

function presentFinding(record: FindingRecord): RunFinding {
  const { advice, decision, outcome, result } = record;
  const { fingerprints: _fingerprints, ...finding } = decided(record);
  const advised = decision?.action ? undefined : advice?.plan?.issue;
  return {
    ...finding,
    action: result?.action ?? decision?.action ?? advice?.plan?.action ?? 'create',
    outcome: outcome === undefined || outcome === 'held' ? null : outcome,
    issue: result ? result.issue : advised ? { number: advised.number, url: advised.url } : null,
    commentUrl: result?.commentUrl,
    target: decision?.to,
    decision,
    similar: advice?.similar ?? [],
    secret: result ? undefined : advice?.secret,
    warnings: result?.warnings ?? [],
    error: result?.error,
  };
}
