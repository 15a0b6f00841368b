import type { Work } from '../contracts/work.ts';
import { addSecrets } from '../home/secrets.ts';
import { readSession } from '../plans/read.ts';
import { idFor, type StoredExecution } from '../store/executions.ts';
import { waitOutBriefly } from '../trackers/with-tracker.ts';
import type { WorkOptions } from '../work/options.ts';
import { liveWorks, resultOf, type StoredWork, sessionOf } from '../work/record.ts';
import type { Backend } from './backend.ts';
import { type KindHandler, requireFailed, requireOwnHost } from './kind.ts';
import { launch, readChecked, relaunch } from './lifecycle.ts';
import { answerPlans } from './plan.ts';

export interface WorkVerbs {
  /**
   * Has an agent diagnose an issue and propose plans, and returns when they wait for a choice. Choose with
   * `answer(work.id, { plan: 1 })`.
   */
  work(options: WorkOptions): Promise<Work>;
}

export const work: KindHandler<Work, WorkVerbs> = {
  verbs: (backend) => ({
    async work(options) {
      const [{ templateOf }, { admitWork }] = await Promise.all([
        import('../work/options.ts'),
        import('../work/admit.ts'),
      ]);
      const id = idFor(options.id);
      const store = await backend.store();
      const template = await templateOf({ ...backend, choose: options.choose }, options);
      await backend.engine();
      // A work that was terminated a moment ago must not count as working on the issue.
      for (const { execution } of await liveWorks(store)) await readChecked(backend, execution.id);
      await waitOutBriefly(template.target, () => admitWork(store, id, options.issue, template));
      return present(backend, await launch(backend, id, options));
    },
  }),
  present,

  question: {
    isComing: ({ execution, details }: StoredWork) => execution.state === 'running' && !details.plan,
    answer: (backend, { execution: { id } }, answer) => answerPlans(backend, id, sessionOf(id), answer),
    isAnswered: async (backend, { id }) =>
      (await readSession(await backend.store(), sessionOf(id))).proposal?.state !== 'waiting',
  },

  async retry(backend, stored: StoredWork) {
    const { execution, request } = stored;
    const { id } = execution;
    requireFailed(execution);
    await requireOwnHost(backend, stored);
    const [{ secretsOfWork }, { requireSoleWork }] = await Promise.all([
      import('../work/options.ts'),
      import('../work/admit.ts'),
    ]);
    const store = await backend.store();
    const secrets = await secretsOfWork(backend, request);
    await relaunch(backend, stored, async () => {
      await requireSoleWork(store, id, request);
      await addSecrets(backend.home, id, secrets);
    });
  },
};

async function present(backend: Backend, stored: StoredExecution): Promise<Work> {
  const store = await backend.store();
  const { execution, request, details } = stored as StoredWork;
  const { id } = execution;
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
