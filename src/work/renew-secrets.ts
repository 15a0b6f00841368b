import { OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { type Caller, isOnThisHost } from '../home/home.ts';
import { addSecrets } from '../home/secrets.ts';
import { findExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { secretsFor } from '../trackers/targets/target.ts';
import { ENVIRONMENTS, readEnvironments, type StoredWork, type WorkRequest } from './record.ts';

/**
 * A work may wait for an answer until its tokens have expired. This replaces the tracker's token and the `--env`
 * variables with those of the person who answers. Values that this person lacks are kept.
 */
export async function renewSecrets(store: Store, caller: Caller, id: string): Promise<void> {
  const work = (await findExecution(store, id)) as StoredWork | undefined;
  if (work?.execution.kind !== 'work' || hasEnded(work.execution.state)) return;
  await renewRequestSecrets(store, caller, id, work.request);
}

/**
 * Renews the token and the `--env` variables of a work or a watch from the caller's environment. `more` names further
 * variables to renew, if the execution already has them.
 */
export async function renewRequestSecrets(
  store: Store,
  caller: Caller,
  id: string,
  request: Pick<WorkRequest, 'queue' | 'target' | 'named'>,
  more: string[] = [],
): Promise<void> {
  if (!(await isOnThisHost(caller.home, request))) return;
  const token = await secretsFor(request.target, caller).catch((error: unknown) => {
    if (error instanceof OncelyError) return {};
    throw error;
  });
  const environments = await readEnvironments(store, id);
  for (const name of request.named) {
    const value = caller.env[name];
    if (value) for (const env of Object.values(environments)) env[name] = value;
  }
  for (const env of Object.values(environments))
    for (const name of more) if (env[name]) env[name] = caller.env[name] || env[name];
  await addSecrets(caller.home, id, { ...token, [ENVIRONMENTS]: JSON.stringify(environments) });
}
