import { type AnyExecution, connect, OncelyError } from '../src/client/index.ts';
import { type Ending, isWorthRetrying, TIMEOUTS, type Verbs } from './verbs.ts';

export async function oncelyVerbs(): Promise<Verbs> {
  const oncely = await connect();

  async function settled(id: string): Promise<AnyExecution> {
    for (;;) {
      const execution = await oncely.wait(id);
      if (!isWorthRetrying(execution, id)) return execution;
      await oncely.retry(id, { detach: true });
    }
  }

  return {
    async file({ id, findings, to, review }) {
      const text = findings
        .map(({ title, picture }) => `## ${title}\n\nIt is broken.\n\n${picture ? `![](${picture})\n` : ''}`)
        .join('\n');
      await oncely.file({ id, text, to, level: 2, yes: !review, detach: true });
    },

    async remind({ inMs, count, ...request }) {
      const recurring = count > 1 ? { every: '1s', count } : {};
      await oncely.remind({
        ...request,
        ...recurring,
        in: `${inMs}ms`,
        to: ['inbox'],
        timeout: `${TIMEOUTS.requestMs}ms`,
      });
    },

    async exec({ id, command, timeoutMs }) {
      const timeout = timeoutMs ? `${timeoutMs}ms` : undefined;
      await oncely.exec({ id, command, timeout, grace: `${TIMEOUTS.graceMs}ms`, detach: true });
    },

    fetch: async (request) => void (await oncely.fetch({ ...request, allow: ['127.0.0.1'], detach: true })),

    async work({ id, issue, to, verify }) {
      await oncely.work({ id, issue, to, verify, agent: 'scripted', close: true, detach: true });
    },

    select: async ({ session, on }) => void (await oncely.plan(session)[on ? 'on' : 'off']()),

    async step({ session, id }) {
      const { notice, reminders } = await oncely.plan(session).step(id);
      return [notice, ...reminders.map(({ text }) => text)].join('\n');
    },

    async approve({ id }) {
      const execution = await settled(id);
      if (execution.state !== 'waiting') return;
      try {
        if (execution.kind === 'work') await oncely.plan(execution.session).choose({ version: 1, plan: 1 });
        else await oncely.review(id, { approve: true, detach: true });
      } catch (error) {
        // The answer of a client that was killed may have got there first.
        if (!(error instanceof OncelyError && error.code === 'wrong_state')) throw error;
      }
    },

    cancel: async ({ id }) => void (await oncely.cancel(id)),

    async wait({ id }) {
      const execution = await settled(id);
      if (execution.kind === 'issueRun') return execution.findings[0]?.issue?.number;
      return (execution.kind === 'webFetch' && execution.content) || undefined;
    },

    async endings() {
      const endings: Record<string, Ending> = {};
      for (const { id, state, error } of await oncely.list()) {
        const shown = state === 'unconfirmed' ? await oncely.show(id) : undefined;
        const unconfirmed = (shown?.kind === 'reminder' ? shown.deliveries : [])
          .filter((delivery) => delivery.state === 'unconfirmed')
          .map(({ channel }) => channel);
        endings[id] = { state, error, unconfirmed };
      }
      return endings;
    },
  };
}
