import type { Work } from '../contracts/work.ts';
import { readSession } from '../plans/read.ts';
import { addSecrets } from '../home/secrets.ts';
import { readWork, resultOf, sessionOf } from '../work/record.ts';
import { type KindHandler, requireFailed } from './kind.ts';
import { launch, relaunch } from './lifecycle.ts';
import { requireOwnHost } from './own-host.ts';
import type { Session } from './backend.ts';
import { watch } from './wait.ts';
import type { WorkOptions } from '../work/options.ts';

export interface WorkVerbs {
  /**
   * Has an agent diagnose an issue and propose plans, and returns when they wait for a choice. Answer with
   * `plan(work.session)`, then `wait(work.id)` for the change.
   */
  work(options: WorkOptions): Promise<Work>;
}

export function workVerbs(session: Session): WorkVerbs {
  return {
    async work(options) {
      const id = await (await import('../work/admit.ts')).storeWork(session, options);
      await launch(session, id);
      if (!options.detach) await watch(session, id, options);
      return present(session, id);
    },
  };
}

export const workKind: KindHandler = {
  present: (session, { execution }) => present(session, execution.id),

  async answered(session, { id }) {
    return (await readSession(await session.store(), sessionOf(id))).proposal?.state !== 'waiting';
  },

  async retry(session, { execution }) {
    requireFailed(execution);
    const { id } = execution;
    const { requireSoleWork, secretsOfWork } = await import('../work/admit.ts');
    const store = await session.store();
    const { request } = await readWork(store, id);
    await requireOwnHost(session, request, 'work');
    const secrets = await secretsOfWork(session, request);
    await relaunch(session, id, {}, async () => {
      await requireSoleWork(store, id, request);
      await addSecrets(session.home, id, secrets);
    });
  },
};

async function present(session: Session, id: string): Promise<Work> {
  const store = await session.store();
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
