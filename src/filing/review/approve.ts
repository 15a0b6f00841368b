/**
 * Stores the answer to a run's review. An answer is ignored once the run has ended, since a worker that was frozen may
 * deliver it late.
 */
import { notAllowed } from '../../contracts/errors.ts';
import { hasEnded } from '../../contracts/execution.ts';
import { saveDetails } from '../../store/executions.ts';
import { reopenFindings } from '../../store/findings.ts';
import type { Store } from '../../store/store.ts';
import { amendDetails, readRun } from '../run.ts';
import { skipTheRest } from '../writing/end-run.ts';
import { acceptDoubts, parseDecisions, saveDecisions } from './decisions.ts';

/**
 * Approves a run. `given` holds the review decisions that came through Temporal. Any client could have sent them, so
 * they are not allowed to choose a tracker or to permit posting a secret.
 */
export async function approveRun(store: Store, id: string, given: unknown): Promise<void> {
  const decisions = parseDecisions(given || []);
  if (decisions.some(({ to, allowSecret }) => to !== undefined || allowSecret)) {
    throw notAllowed('"to" and "allowSecret" are accepted only from `oncely review` and the SDK.');
  }
  await store.atomically(async () => {
    const { execution, details } = await readRun(store, id);
    if (hasEnded(execution.state)) return;
    await saveDecisions(store, id, decisions);
    await reopenFindings(store, id, 'held');
    await saveDetails(store, id, { ...details, approved: true, reviewed: true, ifSure: undefined });
    if (!details.approved || details.ifSure) await acceptDoubts(store, id);
  });
}

export async function rejectRun(store: Store, id: string): Promise<void> {
  const run = await readRun(store, id);
  if (hasEnded(run.execution.state)) return;
  await skipTheRest(store, run);
  await amendDetails(store, id, () => ({ rejected: true, ifSure: undefined }));
}
