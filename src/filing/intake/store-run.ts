/**
 * Reads the documents (sources) of an `oncely file` request, and either stores a run or returns a preview. The SDK
 * loads this module on demand.
 */

import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import type { Preview } from '../../contracts/issue-run.ts';
import { addSecrets } from '../../home/secrets.ts';
import { findExecution, newId } from '../../store/executions.ts';
import type { FingerprintedFinding } from '../../store/finding-record.ts';
import { handOver, release } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';
import { secretsFor } from '../../trackers/targets/target.ts';
import { omitInternalFields } from '../review/present.ts';
import { recallAnswers } from '../review/remembered-answers.ts';
import { addRun, type NewRun, type RunRequest } from '../run.ts';
import { rememberCorrections } from './corrections.ts';
import { keepInStore, keepNothing } from './files.ts';
import { findProject } from './project.ts';
import { readInput } from './read-sources.ts';
import type { FileRequest } from './request.ts';

export { parseFileRequest } from './request.ts';

/**
 * Reads the sources for a dry run. `store` may be absent, because a dry run on the local tracker does not create
 * oncely's database.
 */
export async function previewRun(store: Store | undefined, request: FileRequest): Promise<Preview> {
  const intake = await readInput(request.input, keepNothing, store);
  const { findings, leftovers, notes, doubts, reading } = intake;
  const shown = findings.map(omitInternalFields);
  const preview = { target: request.target, findings: shown, leftovers, notes, doubts, reading };
  if (!request.compares) return preview;
  const { previewOnTracker } = await import('../review/dry-run.ts');
  return { ...preview, ...(await previewOnTracker(store, request, intake)) };
}

/**
 * Reads the sources and stores the run. The callback `beforeSave` may still change the run. It is called only for a
 * valid request, so the SDK can use it to start the Temporal server and the worker.
 */
export async function admitRun(
  store: Store,
  { id, caller, target, secrets, input, filing, approved, ifSure }: FileRequest,
  beforeSave?: (run: NewRun) => Promise<void>,
): Promise<void> {
  // The copies of the files are first stored under a temporary ID, because the run's own ID may turn out to belong to
  // another request.
  const holder = newId();
  try {
    const taken = await readInput(input, keepInStore(store, holder), store);
    const { findings, ...intake } = taken;
    const project = await findProject(target, caller.cwd, taken);
    const request: RunRequest = { ...intake, ...filing, target, project };

    const earlier = await findExecution<RunRequest>(store, id);
    const requestDigest =
      earlier && isRepeat(earlier.request, request)
        ? earlier.requestDigest
        : digestRequest(request, findings);
    const decisions = await recallAnswers(store, request, findings);
    for (const other of new Set(decisions.flatMap(({ to }) => to ?? []))) {
      // If this tracker's token is missing, only the findings that go to it fail.
      Object.assign(secrets, await secretsFor(other, caller).catch(() => ({})));
    }
    const run = { id, requestDigest, request, findings, decisions, approved, ifSure };
    await beforeSave?.(run);
    // This is one transaction, so that nobody can start the run before its files and its token are stored.
    await store.atomically(async () => {
      if (await addRun(store, run)) {
        await handOver(store, holder, id);
        await rememberCorrections(store, intake.copies.documents);
      }
      if (!(await findExecution(store, id))?.started) await addSecrets(caller.home, id, secrets);
    });
  } catch (error) {
    // A caller that repeats its request after a crash may have deleted the files already. That is no error if the run
    // is stored.
    const gone = error instanceof OncelyError && error.code === 'missing_file';
    if (!gone || (await findExecution<RunRequest>(store, id))?.request.arguments !== filing.arguments)
      throw error;
  } finally {
    await release(store, holder);
  }
}

/** Lists the options that decide how findings are written. Stored digests include them, so their order must not change. */
function listWriteOptions({ parent, blockedBy, bundle, liveMentions }: RunRequest): unknown[] {
  return [parent, blockedBy, bundle, Boolean(liveMentions)];
}

function digestRequest(request: RunRequest, findings: FingerprintedFinding[]): string {
  const stated = findings.map(({ fingerprints, attachments, labels, assignees, milestone, closed }) => [
    fingerprints.wording,
    attachments,
    labels,
    assignees,
    milestone,
    closed,
  ]);
  return digest(
    request.target,
    stated,
    ...listWriteOptions(request),
    ...[request.settings?.sync ?? []].flat(),
  );
}

/**
 * Returns true if both requests have the same files and options. Their findings may still differ, after a correction or
 * an upgrade.
 */
function isRepeat(earlier: RunRequest, request: RunRequest): boolean {
  const asked = (one: RunRequest): string =>
    digest(
      one.arguments,
      one.sources,
      listWriteOptions(one),
      earlier.settings && [one.settings, one.copies?.loose],
    );
  return asked(earlier) === asked(request);
}
