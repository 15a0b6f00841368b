import type { Attempt, OnceOptions, OwnEffect } from '../contracts/effect.ts';
import { badInput } from '../contracts/errors.ts';
import { checkName } from '../contracts/plan.ts';
import { confirmEffect, effectId, releaseEffect, type StoredEffect } from '../effects/doubts.ts';
import { sendOnce } from '../effects/send-once.ts';
import { saveStatus } from '../store/statuses.ts';
import type { KindHandler } from './kind.ts';

export interface EffectVerbs {
  /**
   * Runs `send` in this process, unless it has already run under this key. It returns the result, which is stored as
   * JSON. It needs only the database, and does not start Temporal.
   *
   *     const { id } = await oncely.once(`welcome/${user.id}`, ({ signal }) => mailer.send(mail, { signal }));
   *
   * If `send` throws anything but NotSent, or its process dies, it is unknown whether the effect happened. By default
   * it is then not run again: this throws the code `unconfirmed` until the user runs `oncely confirm` or `oncely
   * retry`.
   */
  once<Result>(
    key: string,
    send: (attempt: Attempt) => Result | Promise<Result>,
    options?: OnceOptions<NoInfer<Result>>,
  ): Promise<Result>;
}

export const effect: KindHandler<OwnEffect, EffectVerbs> = {
  verbs: (backend) => ({
    once: async (key, send, options = {}) =>
      sendOnce(await backend.store(), { id: effectId('key', checkName('the key', key)), key, send, options }),
  }),

  async present(_backend, stored) {
    const { execution, request } = stored as StoredEffect;
    return { ...execution, kind: 'effect', key: request.key, receiver: request.receiver };
  },

  async confirm(backend, { execution: { id } }, { result, delivery }) {
    if (delivery !== undefined) throw badInput('Only a reminder has deliveries. Leave out --delivery.');
    await confirmEffect(await backend.store(), id, result);
  },

  retry: async (backend, { execution: { id } }) => releaseEffect(await backend.store(), id),

  async cancel(backend, { execution: { id } }) {
    await saveStatus(await backend.store(), id, {
      state: 'cancelled',
      progress: 'no longer awaited; a call with its key would still send it',
    });
  },
};
