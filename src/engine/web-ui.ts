/**
 * The Web UI's address, which the keeper serves. Temporal's own UI server answers any name, so a web page could point
 * its name at loopback and use it. This passes on only the user's own requests, and keeps that server closed between them.
 */
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../contracts/errors.ts';
import { isLinkFrom, isUsersOwn, LOOPBACK } from '../contracts/own-request.ts';

/** Temporal's UI server. The keeper is asked for one change at a time. */
export interface WebUiServer {
  /** Gives its port, once its process has started. */
  open(): Promise<number>;
  /** Does nothing if it is closed. */
  close(): Promise<void>;
}

const IDLE_MS = Number(process.env.ONCELY_UI_IDLE_MS) || 10 * 60_000;
const START_MS = 60_000;

/** `pagePort` gives the port of oncely's own page, which may link here. */
export async function serveWebUi(
  port: number,
  temporal: WebUiServer,
  pagePort: () => Promise<number | undefined>,
): Promise<void> {
  let changes: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(change: () => Promise<T>): Promise<T> => {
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
  // It also runs once after the start, for a Web UI that an earlier keeper left open.
  const idle = setTimeout(() => {
    answering = undefined;
    void inTurn(temporal.close).catch(() => idle.refresh());
  }, IDLE_MS);

  const server = createServer(async (asked, reply) => {
    const { headers } = asked;
    if (!isUsersOwn(headers, port) && !isLinkFrom(await pagePort().catch(() => undefined), headers, port))
      return say(
        reply,
        403,
        `No other page may open the Web UI. Enter http://${LOOPBACK}:${port} in the address bar.`,
      );
    idle.refresh();
    try {
      const to = await inTurn(open);
      idle.refresh();
      await forward(asked, reply, to);
    } catch (error) {
      if (reply.headersSent) reply.destroy();
      else say(reply, 502, `The Web UI is not there: ${messageOf(error)}`);
    }
  });
  await once(server.listen(port, LOOPBACK), 'listening');
}

function say(reply: ServerResponse, status: number, text: string): void {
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

/** It listens before it has reached the rest of the server. `fetch` would refuse its port, as a browser does. */
async function untilItAnswers(port: number): Promise<void> {
  for (const signal = AbortSignal.timeout(START_MS); ; await sleep(50, undefined, { signal })) {
    const asked = request({ host: LOOPBACK, port, path: '/api/v1/namespaces/default', agent: false, signal });
    const [answer] = (await once(asked.end(), 'response').catch(() => [])) as IncomingMessage[];
    asked.on('error', () => {});
    if (answer?.resume().statusCode === 200) return;
  }
}
