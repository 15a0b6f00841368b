/** Each session's state, and the reply that each request got. Only the session's workflow adds to them. */
import { digest } from '../contracts/digest.ts';
import type { Store } from './store.ts';

/** A session's workflow ID. The readable part is for people, and the digest makes it unique. */
export function planId(session: string): string {
  const words = session
    .match(/[A-Za-z0-9]+/g)
    ?.join('-')
    .slice(0, 40);
  return ['plan', words, digest(session).slice(0, 16)].filter(Boolean).join('-');
}

export async function readPlan<State>(store: Store, id: string): Promise<State | undefined> {
  const [row] = (await store.query<{ state: string }>('select state from plans where id = ?', id)).rows;
  return row && JSON.parse(row.state);
}

export async function listPlans<State>(store: Store): Promise<State[]> {
  return (await store.query<{ state: string }>('select state from plans')).rows.map(({ state }) =>
    JSON.parse(state),
  );
}

export async function savePlan(store: Store, id: string, state: object): Promise<void> {
  const text =
    'insert into plans (id, state) values (?, ?) on conflict (id) do update set state = excluded.state';
  await store.query(text, id, JSON.stringify(state));
}

export async function readReply<Reply>(store: Store, plan: string, key: string): Promise<Reply | undefined> {
  const text = 'select reply from plan_replies where plan = ? and key = ?';
  const [row] = (await store.query<{ reply: string }>(text, plan, key)).rows;
  return row && JSON.parse(row.reply);
}

/** A reply that is saved again keeps its time. */
export async function saveReply(store: Store, plan: string, key: string, reply: object): Promise<void> {
  const text = `insert into plan_replies (plan, key, reply, replied_at) values (?, ?, ?, ?)
    on conflict (plan, key) do update set reply = excluded.reply`;
  await store.query(text, plan, key, JSON.stringify(reply), Date.now());
}

type ListedReply = { plan: string; key: string; replied_at: number };

/** The replies of more than `length` characters, each session's newest first. */
export async function listLongReplies(store: Store, length: number): Promise<ListedReply[]> {
  const text =
    'select plan, key, replied_at from plan_replies where length(reply) > ? order by plan, replied_at desc';
  return (await store.query<ListedReply>(text, length)).rows;
}

/** Takes a session out of `oncely list`, unless a proposal has come since. Its state stays. */
export async function unlistPlan(store: Store, id: string): Promise<void> {
  const text = "delete from executions where id = ? and kind = 'plan' and state != 'waiting'";
  await store.atomically(() => store.query(text, id));
}
