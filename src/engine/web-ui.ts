/**
 * A reverse proxy in front of Temporal's Web UI. Temporal's UI server accepts any `Host` header, so a web page could
 * reach it by DNS rebinding. The proxy forwards only the user's own requests, and turns the UI server off when it is
 * idle.
 */
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../contracts/errors.ts';
import { isLinkFrom, isUsersOwn, LOOPBACK } from '../contracts/own-request.ts';

/** Turns Temporal's UI server on and off. The proxy makes only one of these calls at a time. */
export interface WebUiServer {
  /** Starts the UI server if needed, and returns its port. */
  open(): Promise<number>;
  /** Stops the UI server if it is running. */
  close(): Promise<void>;
}

const IDLE_MS = Number(process.env.ONCELY_UI_IDLE_MS) || 10 * 60_000;
const START_MS = 60_000;

/**
 * Starts the proxy on `port`. `pagePort` returns the port of oncely's own web page. The proxy also accepts a request
 * that comes from a link on that page.
 */
export async function serveWebUi(
  port: number,
  temporal: WebUiServer,
  pagePort: () => Promise<number | undefined>,
): Promise<void> {
  let changes: Promise<unknown> = Promise.resolve();
  const enqueue = <T>(change: () => Promise<T>): Promise<T> => {
    const changed = changes.then(change);
    changes = changed.catch(() => {});
    return changed;
  };
  let answering: number | undefined;
  async function open(): Promise<number> {
    const opened = await temporal.open();
    if (answering !== opened) await untilItAnswers(opened);
    answering = opened;
    return opened;
  }
  // This timer turns the UI server off when it is idle. The timer starts without waiting for a first request, in case
  // the UI server was already left on.
  const idle = setTimeout(() => {
    answering = undefined;
    void enqueue(temporal.close).catch(() => idle.refresh());
  }, IDLE_MS);

  const server = createServer(async (asked, reply) => {
    const { headers } = asked;
    if (!isUsersOwn(headers, port) && !isLinkFrom(await pagePort().catch(() => undefined), headers, port))
      return sendText(
        reply,
        403,
        `No other page may open the Web UI. Enter http://${LOOPBACK}:${port} in the address bar.`,
      );
    idle.refresh();
    try {
      const to = await enqueue(open);
      idle.refresh();
      await forward(asked, reply, to);
    } catch (error) {
      if (reply.headersSent) reply.destroy();
      else sendText(reply, 502, `The Web UI is not available: ${messageOf(error)}`);
    }
  });
  await once(server.listen(port, LOOPBACK), 'listening');
}

function sendText(reply: ServerResponse, status: number, text: string): void {
  reply.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}

async function forward(asked: IncomingMessage, reply: ServerResponse, port: number): Promise<void> {
  const { method, url: path, headers } = asked;
  const onward = request({ host: LOOPBACK, port, method, path, headers, agent: false });
  reply.on('close', () => onward.destroy());
  const [answer] = (await once(asked.pipe(onward), 'response')) as [IncomingMessage];
  onward.on('error', () => {});
  await pipeline(answer, reply.writeHead(answer.statusCode ?? 502, answer.headers));
}

/**
 * Waits until the UI server can answer an API request, which is a little after it starts listening. This uses
 * `http.request`, because the server is on a port that `fetch` blocks.
 */
async function untilItAnswers(port: number): Promise<void> {
  for (const signal = AbortSignal.timeout(START_MS); ; await sleep(50, undefined, { signal })) {
    const asked = request({ host: LOOPBACK, port, path: '/api/v1/namespaces/default', agent: false, signal });
    const [answer] = (await once(asked.end(), 'response').catch(() => [])) as IncomingMessage[];
    asked.on('error', () => {});
    if (answer?.resume().statusCode === 200) return;
  }
}
