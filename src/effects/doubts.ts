/**
 * Doubts about the user's own effects. An effect that goes well costs only its entry in the ledger. One in doubt
 * also gets an execution, which follows that entry, so that `oncely list` shows it and a person can settle it.
 */
import { digest } from '../contracts/digest.ts';
import type { OwnEffect } from '../contracts/effect.ts';
import { OncelyError } from '../contracts/errors.ts';
import { addExecution, findExecution, type StoredExecution } from '../store/executions.ts';
import { reportToInbox } from '../store/inbox.ts';
import { amendClaim, type Entry, readEntry, readLapsedClaims, recordResult } from '../store/ledger.ts';
import { saveStatus } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';

/** A claim holds this as its author, since a process that is killed can say nothing afterwards. */
export type Description = Pick<OwnEffect, 'key' | 'receiver' | 'summary'>;

/** `claim` is the owner of the claim that was reported last. */
export type StoredEffect = StoredExecution<Description, { claim?: string }>;

/** What the ledger keeps. `unstorable` says why a result could not be kept. */
export interface Outcome {
  value?: unknown;
  unstorable?: string;
}

/** No ID that a user chooses has a tilde, and so no key of oncely's own begins like this. */
const PREFIX = 'effect~';
/** A caller that is alive takes a lapsed claim up within this time. */
const GRACE_MS = 2000;

/** The effect's key in the ledger, which is also its execution's ID. */
export const effectId = (...parts: string[]): string => PREFIX + digest(...parts);

export const isEffectId = (id: string): boolean => id.startsWith(PREFIX);

/** Lists the doubt, unless it is listed or settled. Gives the message that says what to do. */
export function reportDoubt(store: Store, id: string, reason: string): Promise<string | undefined> {
  return store.atomically(async () => {
    const claim = await readEntry(store, id);
    if (!claim || claim.result !== null) return undefined;
    const listed = await findExecution<Description, StoredEffect['details']>(store, id);
    if (listed?.details.claim === claim.owner) return listed.execution.error?.message;

    const request: Description = JSON.parse(claim.author);
    const { summary, receiver } = request;
    const advice =
      receiver === 'blind' ? `To send it again: oncely retry ${id}` : 'Otherwise its next call settles it.';
    const message = `"${summary}" may or may not have happened: ${reason}. If it did, say so with \`oncely confirm ${id}\`. ${advice}`;
    await addExecution(store, { id, kind: 'effect', summary, requestDigest: id, input: {}, request });
    await saveStatus(store, id, {
      state: 'unconfirmed',
      progress: reason,
      error: { code: 'unconfirmed', message },
      details: { claim: claim.owner },
    });
    await reportToInbox(store, id, claim.owner, message);
    return message;
  });
}

/** Lists the doubts of callers that died, and closes those that a later call has settled. */
export async function reportDoubts(store: Store): Promise<void> {
  for (const { key, owner } of await readLapsedClaims(store, PREFIX, Date.now() - GRACE_MS)) {
    const listed = await findExecution<Description, StoredEffect['details']>(store, key);
    if (listed?.details.claim !== owner)
      await reportDoubt(store, key, 'its sender never learned the outcome');
  }
  const settled = `select id from executions join ledger on key = id
    where state in ('unconfirmed', 'scheduled', 'cancelled') and kind = 'effect' and result is not null`;
  for (const { id } of (await store.query<{ id: string }>(settled)).rows)
    await saveStatus(store, id, { state: 'done', progress: 'settled by its program' });
}

/** A person says that it happened. */
export function confirmEffect(store: Store, id: string, value: unknown): Promise<void> {
  return store.atomically(async () => {
    await recordResult(store, await lapsedClaim(store, id), { value } satisfies Outcome);
    await saveStatus(store, id, { state: 'done', progress: 'confirmed by a person' });
  });
}

/** A person says that it did not. Only the user's program can send it, so this frees the key for its next call. */
export function releaseEffect(store: Store, id: string): Promise<void> {
  return store.atomically(async () => {
    await amendClaim(store, await lapsedClaim(store, id), undefined);
    await saveStatus(store, id, { state: 'scheduled', progress: "its program's next call sends it again" });
  });
}

async function lapsedClaim(store: Store, id: string): Promise<Entry> {
  const claim = await readEntry(store, id);
  if (!claim || claim.result !== null)
    throw new OncelyError('wrong_state', `${id} is no longer in doubt. See: oncely show ${id}`);
  if (claim.lease_until > Date.now())
    throw new OncelyError('wrong_state', `${id} is being sent at this moment. Look again afterwards.`);
  return claim;
}
