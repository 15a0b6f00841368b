import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { IncomingHttpHeaders } from 'node:http';
import { unescape as decodePercent } from 'node:querystring';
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
      // The Standard Webhooks specification forbids dots in an ID, because a dot separates the signed parts.
      const [id, now] = [message.key.replaceAll('.', '~'), new Date()];
      const headers = {
        'content-type': body.type,
        'user-agent': 'oncely',
        'idempotency-key': message.key,
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': signer.sign(id, now, body.text),
      };
      const url = new URL(destination.url);
      // Without `wait`, Discord replies before it has saved the message, and never reports a failure to save it.
      if (destination.format === 'discord') url.searchParams.set('wait', 'true');
      checkReply(await post(url, headers, body.text, signal), destination.idempotent);
    },
  };
};

interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
}

/**
 * Sends a POST on a new connection. If it fails before the connection is open, nothing was sent, and this throws Busy
 * so that it is safe to retry.
 */
async function post(
  url: URL,
  given: Record<string, string>,
  body: string,
  signal: AbortSignal,
): Promise<Reply> {
  const dispatcher = (await import('../../home/proxy.ts')).newDispatcher(url);
  const login = Buffer.from(decodePercent(`${url.username}:${url.password}`)).toString('base64');
  const headers = url.username || url.password ? { ...given, authorization: `Basic ${login}` } : given;
  let connected = false;
  try {
    return await new Promise<Reply>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', reject);
      dispatcher.dispatch(
        { origin: url.origin, path: url.pathname + url.search, method: 'POST', headers, body },
        {
          onRequestStart(request) {
            if (signal.aborted) request.abort(signal.reason);
            else connected = true;
          },
          onResponseStart(_request, status, headers) {
            if (status >= 200) resolve({ status, headers });
          },
          onResponseError: (_request, error) => reject(error),
        },
      );
    });
  } catch (error) {
    const cause = signal.aborted ? 'timed out' : (codeOf(error) ?? (error as Error).name);
    throw connected ? new Error(`no answer (${cause})`) : new Busy(`cannot connect (${cause})`, 0);
  } finally {
    await dispatcher.destroy();
  }
}

function checkReply({ status, headers }: Reply, idempotent: boolean): void {
  const answer = `the receiver answered ${status}`;
  if (status >= 200 && status < 300) return;
  if (status === 429 || status === 408) {
    const wait = headers['retry-after'] ?? '';
    throw new Busy(answer, (/^\d+$/.test(wait) ? Date.now() + Number(wait) * 1000 : Date.parse(wait)) || 0);
  }
  // After these statuses the outcome is unknown. An idempotent receiver returns 409 while it is still processing the
  // same key.
  if (status >= 500 || (status === 409 && idempotent)) throw new Error(answer);
  throw new OncelyError('unreachable', status < 400 ? `${answer}, and no redirect is followed` : answer);
}

async function homeSecret(home: Home): Promise<string> {
  const path = home.webhookSecret;
  if (!existsSync(path)) await createFile(path, `whsec_${randomBytes(32).toString('base64')}`);
  return (await readFile(path, 'utf8')).trim();
}
