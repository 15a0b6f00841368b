/**
 * Stores the plan-mode state of each agent session, and oncely's reply to each request that the session made. Only the
 * session's Temporal workflow adds rows.
 */
import { digest } from '../contracts/digest.ts';
import type { Store } from './store.ts';

/** Returns a session's workflow ID. The readable part is for people, and the digest makes it unique. */
export function planId(session: string): string {
  const words = session
    .match(/[A-Za-z0-9]+/g)
    ?.join('-')
    .slice(0, 40);
  return ['plan', words, digest(session).slice(0, 16)].filter(Boolean).join('-');
}

export function readPlan<State>(store: Store, id: string): Promise<State | undefined> {
  return store.json('select state from plans where id = ?', id);
}

export async function listPlans<State>(store: Store): Promise<State[]> {
  return (await store.column('select state from plans')).map((state) => JSON.parse(state));
}

export async function savePlan(store: Store, id: string, state: object): Promise<void> {
  await store.upsert('plans', { id }, { state: JSON.stringify(state) });
}

export function readReply<Reply>(store: Store, plan: string, key: string): Promise<Reply | undefined> {
  return store.json('select reply from plan_replies where plan = ? and key = ?', plan, key);
}

/** Saves a reply. If the reply is saved again, it keeps its original time. */
export async function saveReply(store: Store, plan: string, key: string, reply: object): Promise<void> {
  const text = `insert into plan_replies (plan, key, reply, replied_at) values (?, ?, ?, ?)
    on conflict (plan, key) do update set reply = excluded.reply`;
  await store.query(text, plan, key, JSON.stringify(reply), Date.now());
}

type ListedReply = { plan: string; key: string; replied_at: number };

/** Lists the replies of more than `length` characters, newest first within each session. */
export async function listLongReplies(store: Store, length: number): Promise<ListedReply[]> {
  const text =
    'select plan, key, replied_at from plan_replies where length(reply) > ? order by plan, replied_at desc';
  return (await store.query<ListedReply>(text, length)).rows;
}

/** Removes a session from `oncely list`, unless a new proposal is waiting. The session's state is kept. */
export async function unlistPlan(store: Store, id: string): Promise<void> {
  const text = "delete from executions where id = ? and kind = 'plan' and state != 'waiting'";
  await store.atomically(() => store.query(text, id));
}
