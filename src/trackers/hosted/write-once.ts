/** The searchable rule for hosted trackers. Every request that writes is sent from here, through `once`. */
import { readEntry } from '../../store/ledger.ts';
import { type Done, once } from '../../store/once.ts';
import type { Connection } from './connection.ts';
import { LONGEST_SLEEP_MS } from './rate-limit.ts';
import { unless } from './rest.ts';

export interface HostedWrite<R> {
  /** What the write is, within its repository. */
  name: string;
  author: string;
  send(signal: AbortSignal): Promise<R>;
  /** Asks the tracker. Of twins it gives the oldest, which is the one that every home keeps. */
  find(): Promise<R | undefined>;

  /** On top of the usual deadline. */
  extraMs?: number;
  /** The note that says when this kind of write was last in doubt. */
  doubtNote?: string;
}

/** The author of a write that the tracker has and this store's ledger has not. */
export const ANOTHER_HOME = 'another home';

/** When something last happened that could leave a twin. */
export const TWINS_POSSIBLE = 'twins-possible';

/** `there` is what the caller has just seen on the tracker, if anything. */
export async function writeOnce<R>(
  connection: Connection,
  step: HostedWrite<R>,
  there?: R,
): Promise<Done<R>> {
  const { store, notes, settings, service } = connection;
  const key = await keyOf(connection, step.name);
  if (there !== undefined && !(await readEntry(store, key))) return { result: there, author: ANOTHER_HOME };

  let doubted = false;
  return once<R>(store, {
    key,
    author: step.author,
    receiver: 'searchable',
    deadlineMs: settings.deadlineMs + (step.extraMs ?? 0) + (service.limits ? LONGEST_SLEEP_MS : 0),
    settleMs: settings.settleMs,

    find() {
      doubted = true;
      return step.find();
    },
    async send(signal) {
      if (!doubted) return step.send(signal);
      await notes.write(TWINS_POSSIBLE, Date.now());
      if (step.doubtNote) await notes.write(step.doubtNote, Date.now());
      const result = await step.send(signal);
      // The earlier request may have landed just before this one, and is then the one that stays.
      const oldest = await step.find().catch((cause: unknown) => {
        throw new Error('it could not be compared with an earlier one', { cause });
      });
      return oldest ?? result;
    },
  });
}

/**
 * For what many findings share and a person may delete: a label, a milestone, a release, an upload.
 * The caller has looked for it, and not found it.
 */
export async function ensure<R extends { id: number }>(
  connection: Connection,
  step: HostedWrite<R>,
): Promise<R> {
  for (let name = step.name; ; ) {
    const earlier = await readEntry(connection.store, await keyOf(connection, name));
    if (!earlier?.result) return (await writeOnce(connection, { ...step, name })).result;
    const there = await step.find();
    if (there) return there;
    // It was made and is gone, so making it again is another write.
    name = `${name}/after-${(JSON.parse(earlier.result) as R).id}`;
  }
}

/** Who asked for this write, if the ledger has it as done. */
export async function authorOf(connection: Connection, name: string): Promise<string | undefined> {
  const entry = await readEntry(connection.store, await keyOf(connection, name));
  return entry?.result ? entry.author : undefined;
}

/** Whether an earlier attempt may have sent this write. */
export async function isTried(connection: Connection, name: string): Promise<boolean> {
  return Boolean(await readEntry(connection.store, await keyOf(connection, name)));
}

/** For a write whose repeat changes nothing that anybody sees, so a doubt needs no look. */
export async function writeRepeatable<R>(
  connection: Connection,
  { name, author, send, extraMs = 0 }: Omit<HostedWrite<R>, 'find'>,
): Promise<R> {
  const { result } = await once(connection.store, {
    key: await keyOf(connection, name),
    author,
    receiver: 'keyed',
    deadlineMs: connection.settings.deadlineMs + extraMs + LONGEST_SLEEP_MS,
    send,
  });
  return result;
}

/** Deleting by ID twice is deleting once. */
export async function removeOnce(
  connection: Connection,
  name: string,
  send: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  await writeRepeatable(connection, {
    name: `remove/${name}`,
    author: 'clean-up',
    send: (signal) => unless([404], send(signal)),
  });
}

async function keyOf(connection: Connection, name: string): Promise<string> {
  return `${connection.target}/${(await connection.access()).identity}/${name}`;
}
