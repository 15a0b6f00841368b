import { OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { type Caller, isOnThisHost } from '../home/home.ts';
import { addSecrets } from '../home/secrets.ts';
import { findExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { secretsFor } from '../trackers/targets/target.ts';
import { ENVIRONMENTS, readEnvironments, type StoredWork, type WorkRequest } from './record.ts';

/**
 * A work may wait for longer than its tokens last. It takes the tracker's token and the variables of `--env`
 * from whoever answers it, and keeps those that this caller lacks.
 */
export async function renewSecrets(store: Store, caller: Caller, id: string): Promise<void> {
  const work = (await findExecution(store, id)) as StoredWork | undefined;
  if (work?.execution.kind !== 'work' || hasEnded(work.execution.state)) return;
  await renewSecretsOf(store, caller, id, work.request);
}

/** The same for any live execution that holds a work's secrets. It also renews the variables in `more`, where they are set. */
export async function renewSecretsOf(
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
