/**
 * Handles side effects that may or may not have happened. An effect is an action that a user's program must perform at
 * most once, such as sending a mail. Before sending, the program reserves the effect's row in the database for a
 * limited time. That reservation is called a claim. If no result is saved, the effect appears in `oncely list`, where
 * a person can confirm or retry it.
 */
import { digest } from '../contracts/digest.ts';
import type { OwnEffect } from '../contracts/effect.ts';
import { wrongState } from '../contracts/errors.ts';
import { addExecution, findExecution, type StoredExecution } from '../store/executions.ts';
import { reportToInbox } from '../store/inbox.ts';
import { amendClaim, type Entry, readEntry, readLapsedClaims, recordResult } from '../store/ledger.ts';
import { saveStatus } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';

/**
 * What the user is shown about an effect. It is saved before the effect is sent, because a process that is killed
 * while sending cannot save it afterwards.
 */
export type Description = Pick<OwnEffect, 'key' | 'receiver' | 'summary'>;

/** `claim` identifies the attempt whose unknown outcome was last reported. */
export type StoredEffect = StoredExecution<Description, { claim?: string }>;

/** The effect's result as the ledger stores it. If the result is not valid JSON, `unstorable` says why. */
export interface Outcome {
  value?: unknown;
  unstorable?: string;
}

/** IDs that users choose cannot contain a tilde, so no other key in the ledger starts with this prefix. */
const PREFIX = 'effect~';
/**
 * How long to wait before reporting an expired claim. A caller that is still running takes the claim over within this
 * time, so no report is needed.
 */
const GRACE_MS = 2000;

/** Returns the effect's key in the ledger, which is also the ID of its execution. */
export const effectId = (...parts: string[]): string => PREFIX + digest(...parts);

export const isEffectId = (id: string): boolean => id.startsWith(PREFIX);

/**
 * Reports an effect with an unknown outcome in `oncely list` and the inbox. Each attempt is reported only once.
 * Returns a message that tells the user what to do, or undefined if the outcome is now known.
 */
export function reportDoubt(store: Store, id: string, reason: string): Promise<string | undefined> {
  return store.atomically(async () => {
    const claim = await readEntry(store, id);
    if (!claim || claim.result !== null) return undefined;
    const listed = await findExecution<Description, StoredEffect['details']>(store, id);
    if (listed?.details.claim === claim.owner) return listed.execution.error?.message;

    const request: Description = JSON.parse(claim.author);
    const { summary, receiver } = request;
    const advice =
      receiver === 'blind'
        ? `To send it again: oncely retry ${id}`
        : "Otherwise the program's next call finds out, and sends it if needed.";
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

/**
 * Reports the effects whose callers died while sending. Also marks a reported effect as done if a later call has
 * completed it.
 */
export async function reportDoubts(store: Store): Promise<void> {
  for (const { key, owner } of await readLapsedClaims(store, PREFIX, Date.now() - GRACE_MS)) {
    const listed = await findExecution<Description, StoredEffect['details']>(store, key);
    if (listed?.details.claim !== owner)
      await reportDoubt(store, key, 'its sender never learned the outcome');
  }
  const settled = `select id from executions join ledger on key = id
    where state in ('unconfirmed', 'scheduled', 'cancelled') and kind = 'effect' and result is not null`;
  for (const id of await store.column(settled))
    await saveStatus(store, id, { state: 'done', progress: 'settled by its program' });
}

/** Records a person's statement that the effect happened. */
export function confirmEffect(store: Store, id: string, value: unknown): Promise<void> {
  return store.atomically(async () => {
    await recordResult(store, await lapsedClaim(store, id), { value } satisfies Outcome);
    await saveStatus(store, id, { state: 'done', progress: 'confirmed by a person' });
  });
}

/**
 * Records a person's statement that the effect did not happen. Only the user's program can send the effect, so this
 * just removes the claim. The program's next call then sends it.
 */
export function releaseEffect(store: Store, id: string): Promise<void> {
  return store.atomically(async () => {
    await amendClaim(store, await lapsedClaim(store, id), undefined);
    await saveStatus(store, id, { state: 'scheduled', progress: "its program's next call sends it again" });
  });
}

async function lapsedClaim(store: Store, id: string): Promise<Entry> {
  const claim = await readEntry(store, id);
  if (!claim || claim.result !== null)
    throw wrongState(`${id} is no longer in doubt. See: oncely show ${id}`);
  if (claim.lease_until > Date.now())
    throw wrongState(`${id} is being sent at this moment. Look again afterwards.`);
  return claim;
}
