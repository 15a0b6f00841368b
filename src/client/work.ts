import type { Work } from '../contracts/work.ts';
import { addSecrets } from '../home/secrets.ts';
import { readSession } from '../plans/read.ts';
import type { WorkOptions } from '../work/options.ts';
import { readWork, resultOf, sessionOf } from '../work/record.ts';
import type { Backend } from './backend.ts';
import { type KindHandler, requireFailed } from './kind.ts';
import { launch, relaunch } from './lifecycle.ts';
import { requireOwnHost } from './own-host.ts';
import { waitFor } from './wait.ts';

export interface WorkVerbs {
  /**
   * Has an agent diagnose an issue and propose plans, and returns when they wait for a choice. Answer with
   * `plan(work.session)`, then `wait(work.id)` for the change.
   */
  work(options: WorkOptions): Promise<Work>;
}

export function workVerbs(backend: Backend): WorkVerbs {
  return {
    async work(options) {
      const id = await (await import('../work/admit.ts')).storeWork(backend, options);
      await launch(backend, id);
      if (!options.detach) await waitFor(backend, id, options);
      return present(backend, id);
    },
  };
}

export const workKind: KindHandler = {
  present: (backend, { execution }) => present(backend, execution.id),

  async answered(backend, { id }) {
    return (await readSession(await backend.store(), sessionOf(id))).proposal?.state !== 'waiting';
  },

  async retry(backend, { execution }) {
    requireFailed(execution);
    const { id } = execution;
    const { requireSoleWork, secretsOfWork } = await import('../work/admit.ts');
    const store = await backend.store();
    const { request } = await readWork(store, id);
    await requireOwnHost(backend, request, 'work');
    const secrets = await secretsOfWork(backend, request);
    await relaunch(backend, id, {}, async () => {
      await requireSoleWork(store, id, request);
      await addSecrets(backend.home, id, secrets);
    });
  },
};

async function present(backend: Backend, id: string): Promise<Work> {
  const store = await backend.store();
  const { execution, request, details } = await readWork(store, id);
  const { target, issue, agentName: agent, branch, worktree } = request;
  const { proposal } = await readSession(store, sessionOf(id));
  return {
    ...execution,
    kind: 'work',
    target,
    issue,
    agent,
    branch,
    worktree,
    ...resultOf(details),
    session: sessionOf(id),
    proposal,
  };
}
