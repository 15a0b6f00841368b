import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { request as http, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as https } from 'node:https';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { codeOf, OncelyError } from '../../contracts/errors.ts';
import { createFile } from '../../home/durable-file.ts';
import type { Home } from '../../home/home.ts';
import { Busy, type OpenChannel } from './channel.ts';
import { checkSigningSecret, SECRET_NAMES } from './destinations.ts';
import { BODIES } from './webhook-bodies.ts';

export const webhookChannel: OpenChannel<'webhook'> = async (destination, { store, secrets }) => {
  const secret = destination.secret ?? secrets[SECRET_NAMES.signing] ?? (await homeSecret(store.home));
  const signer = new Webhook(checkSigningSecret(secret));
  return {
    receiver: destination.idempotent ? 'keyed' : 'blind',
    timeoutMs: 10_000,
    async send(message, signal) {
      const body = BODIES[destination.format](message);
      // A dot separates the signed parts, so the standard allows none in an ID.
      const [id, now] = [message.key.replaceAll('.', '~'), new Date()];
      const headers = {
        'content-type': body.type,
        'user-agent': 'oncely',
        'idempotency-key': message.key,
        'webhook-id': id,
        'webhook-timestamp': Math.floor(now.getTime() / 1000),
        'webhook-signature': signer.sign(id, now, body.text),
      };
      judge(await post(new URL(destination.url), headers, body.text, signal), destination.idempotent);
    },
  };
};

/** Each request has a connection of its own, so whatever fails before it is open proves that nothing was sent. */
function post(
  url: URL,
  headers: OutgoingHttpHeaders,
  body: string,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const secure = url.protocol === 'https:';
  let connected = false;
  return new Promise((resolve, reject) => {
    (secure ? https : http)(url, { method: 'POST', headers, signal, agent: false })
      .on('socket', (socket) =>
        socket.once(secure ? 'secureConnect' : 'connect', () => {
          connected = true;
        }),
      )
      .on('response', (response) => resolve(response.destroy()))
      .on('error', (error) => {
        const cause = signal.aborted ? 'timed out' : (codeOf(error) ?? error.name);
        reject(connected ? new Error(`no answer (${cause})`) : new Busy(`cannot connect (${cause})`, 0));
      })
      .end(body);
  });
}

function judge({ statusCode: status = 0, headers }: IncomingMessage, idempotent: boolean): void {
  const answer = `the receiver answered ${status}`;
  if (status >= 200 && status < 300) return;
  if (status === 429 || status === 408) {
    const wait = headers['retry-after'] ?? '';
    throw new Busy(answer, (/^\d+$/.test(wait) ? Date.now() + Number(wait) * 1000 : Date.parse(wait)) || 0);
  }
  // 409 is how an idempotent receiver says that it is still at work on this key.
  if (status >= 500 || (status === 409 && idempotent)) throw new Error(answer);
  throw new OncelyError('unreachable', status < 400 ? `${answer}, and no redirect is followed` : answer);
}

/** Signs the webhooks that have no secret of their own. */
async function homeSecret(home: Home): Promise<string> {
  const path = join(home.root, 'webhook-secret');
  if (!existsSync(path)) await createFile(path, `whsec_${randomBytes(32).toString('base64')}`);
  return (await readFile(path, 'utf8')).trim();
}
