/**
 * A reverse proxy in front of Temporal's Web UI. Temporal's UI server accepts any `Host` header, so a web page could
 * reach it by DNS rebinding. The proxy forwards only the user's own requests, and turns the UI server off when it is
 * idle. It also encrypts what the Web UI sends and decrypts what it reads, for a browser that has the access key.
 */
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../contracts/errors.ts';
import { isLinkFrom, isUsersOwn, LOOPBACK } from '../contracts/own-request.ts';
import { type EngineKeys, isAccessKey } from '../home/engine-keys.ts';
import { decryptResponse, encryptRequest, type Message } from './messages.ts';
import {
  addKeyScript,
  buildEntryPage,
  KEY_HEADER,
  LOCKED_PAGE,
  splitKeyFromPath,
  TICKETS_PATH,
  Tickets,
} from './web-ui-key.ts';

/** Turns Temporal's UI server on and off. The proxy makes only one such change at a time. */
export interface WebUiServer {
  /** Starts the UI server if needed, and returns its port. */
  open(): Promise<number>;
  /** Stops the UI server if it is running. */
  close(): Promise<void>;
  readKeys(): Promise<EngineKeys>;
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

  const tickets = new Tickets();
  async function answer(asked: IncomingMessage, reply: ServerResponse): Promise<void> {
    const keys = await temporal.readKeys();
    const { key, path } = splitKeyFromPath(asked.url ?? '/');
    const isApi = path.startsWith('/api/');
    const isEntry = key !== undefined && !isApi && asked.method === 'GET';
    if (!isAccessKey(keys, key ?? String(asked.headers[KEY_HEADER])) && !(isEntry && tickets.redeem(key))) {
      if (key !== undefined || isApi)
        return sendText(reply, 403, "This is not the Web UI's key. Open it with: oncely ui --open");
      // A browser cannot add the key when it loads the Web UI's pages and scripts, which hold no data.
      const isOpen = answering !== undefined && asked.method === 'GET';
      return isOpen ? forward(asked, reply, path, await enqueue(open)) : sendPage(reply, 403, LOCKED_PAGE);
    }
    if (path === TICKETS_PATH) return sendText(reply, 200, tickets.issue());
    idle.refresh();
    const to = await enqueue(open);
    idle.refresh();
    if (isEntry) return sendPage(reply, 200, buildEntryPage(keys.access));
    return forward(asked, reply, path, to, isApi ? keys : undefined);
  }

  const server = createServer(async (asked, reply) => {
    const { headers } = asked;
    if (!isUsersOwn(headers, port) && !isLinkFrom(await pagePort().catch(() => undefined), headers, port))
      return sendText(reply, 403, `No other page may open the Web UI. Open it with: oncely ui --open`);
    try {
      await answer(asked, reply);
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

function sendPage(reply: ServerResponse, status: number, html: string): void {
  reply
    .writeHead(status, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' })
    .end(html);
}

/** Passes a request on to the UI server at `port`. With `keys`, it encrypts the request and decrypts the answer. */
async function forward(
  asked: IncomingMessage,
  reply: ServerResponse,
  path: string,
  port: number,
  keys?: EngineKeys,
): Promise<void> {
  const { method } = asked;
  const headers = omitHeaders(asked, KEY_HEADER, 'accept-encoding', 'content-length', 'transfer-encoding');
  const body = keys && encryptBody(keys, path, await text(asked));
  const onward = request({ host: LOOPBACK, port, method, path, headers, agent: false });
  reply.on('close', () => onward.destroy());
  const [answer] = (await once(onward.end(body), 'response')) as [IncomingMessage];
  onward.on('error', () => {});
  const status = answer.statusCode ?? 502;
  const type = answer.headers['content-type'] ?? '';
  const sendChanged = (changed: string): void =>
    void reply
      .writeHead(status, { ...omitHeaders(answer, 'content-length'), 'cache-control': 'no-store' })
      .end(changed);
  if (keys && type.startsWith('application/json')) {
    const response = JSON.parse(await text(answer));
    decryptResponse(keys, response);
    sendChanged(JSON.stringify(response));
  } else if (type.startsWith('text/html') && asked.headers['sec-fetch-dest'] !== 'iframe') {
    sendChanged(addKeyScript(await text(answer)));
  } else await pipeline(answer, reply.writeHead(status, answer.headers));
}

const omitHeaders = ({ headers }: IncomingMessage, ...names: string[]): IncomingMessage['headers'] =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));

/** Encrypts a request's JSON body. Its label needs the workflow's ID and the update's name, which are in the path. */
function encryptBody(keys: EngineKeys, path: string, body: string): string {
  if (!body) return body;
  const message: Message = JSON.parse(body);
  const [, id, update] = /\/workflows\/([^/?]+)(?:\/update\/([^/?]+))?/.exec(path) ?? [];
  const workflowId = id && decodeURIComponent(id);
  if (update) {
    const input = { ...message.request?.input, name: decodeURIComponent(update) };
    message.workflowExecution = { ...message.workflowExecution, workflowId };
    message.request = { ...message.request, input };
  } else if (workflowId && message.workflowType) message.workflowId = workflowId;
  encryptRequest(keys, message);
  return JSON.stringify(message);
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
