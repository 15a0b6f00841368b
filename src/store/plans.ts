/** Each session's state, and the reply that each request got. Only the session's workflow adds to them. */
import { digest } from '../contracts/digest.ts';
import type { Store } from './store.ts';

interface Tables {
  plans: { id: string; state: string };
  plan_replies: { plan: string; key: string; reply: string; replied_at: number };
  executions: { id: string; kind: string; state: string };
}

/** A session's workflow ID. The words are for people, and the digest tells sessions apart. */
export function planId(session: string): string {
  const words = session
    .match(/[A-Za-z0-9]+/g)
    ?.join('-')
    .slice(0, 40);
  return ['plan', words, digest(session).slice(0, 16)].filter(Boolean).join('-');
}

export async function readPlan<State>(store: Store, id: string): Promise<State | undefined> {
  const row = await store
    .db<Tables>()
    .selectFrom('plans')
    .select('state')
    .where('id', '=', id)
    .executeTakeFirst();
  return row && JSON.parse(row.state);
}

export async function savePlan(store: Store, id: string, value: object): Promise<void> {
  const state = JSON.stringify(value);
  await store
    .db<Tables>()
    .insertInto('plans')
    .values({ id, state })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ state }))
    .execute();
}

export async function readReply<Reply>(store: Store, plan: string, key: string): Promise<Reply | undefined> {
  const row = await store
    .db<Tables>()
    .selectFrom('plan_replies')
    .select('reply')
    .where('plan', '=', plan)
    .where('key', '=', key)
    .executeTakeFirst();
  return row && JSON.parse(row.reply);
}

export async function saveReply(store: Store, plan: string, key: string, reply: object): Promise<void> {
  await store
    .db<Tables>()
    .insertInto('plan_replies')
    .values({ plan, key, reply: JSON.stringify(reply), replied_at: Date.now() })
    .execute();
}

/** The replies of more than `length` characters, each session's newest first. */
export async function listLongReplies(
  store: Store,
  length: number,
): Promise<{ plan: string; key: string; replied_at: number }[]> {
  const { rows } = await store.query<Omit<Tables['plan_replies'], 'reply'>>(
    'select plan, key, replied_at from plan_replies where length(reply) > ? order by plan, replied_at desc',
    length,
  );
  return rows;
}

export async function replaceReply(store: Store, plan: string, key: string, reply: object): Promise<void> {
  await store
    .db<Tables>()
    .updateTable('plan_replies')
    .set({ reply: JSON.stringify(reply) })
    .where('plan', '=', plan)
    .where('key', '=', key)
    .execute();
}

/** Takes a session out of `oncely list`, unless a proposal has come since. Its state stays. */
export async function unlistPlan(store: Store, id: string): Promise<void> {
  await store
    .db<Tables>()
    .deleteFrom('executions')
    .where('id', '=', id)
    .where('kind', '=', 'plan')
    .where('state', '!=', 'waiting')
    .execute();
}
