import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { getOrCreate } from '../contracts/collections.ts';
import { OncelyError, problemOf } from '../contracts/errors.ts';
import { ensureEngine } from '../engine/control.ts';
import { withHttpShortcut } from '../engine/http-shortcut.ts';
import type { TemporalService } from '../engine/service.ts';
import type { openClient } from '../engine/temporal-client.ts';
import { overGrpc, type Workflows } from '../engine/workflows.ts';
import { type Caller, type Home, homeAt } from '../home/home.ts';
import type { Store } from '../store/store.ts';

export interface ConnectOptions {
  /** The folder that holds all state. Default: ONCELY_HOME, else the platform's data folder. */
  home?: string;
  /**
   * The base folder for relative paths, and for finding `oncely.json` and the git remote. Default: the current folder.
   */
  cwd?: string;
  /** Called with a message when something slow happens, such as downloading Temporal or starting the engine. */
  onNotice?: (message: string) => void;
}

/**
 * The gRPC codes CANCELLED, DEADLINE_EXCEEDED and UNAVAILABLE. A restarting server causes these, so the call is
 * retried.
 */
const PASSING_CODES = [1, 4, 14];
/**
 * The gRPC code FAILED_PRECONDITION. Temporal refuses updates with this code while it retries a workflow task, for
 * example after a worker crash.
 */
const NOT_READY_CODES = [9];
const ATTEMPTS = 4;

/**
 * Holds the connections that the SDK's methods share. The database and Temporal's client are slow to load, so each is
 * opened on first use. "The engine" below means the Temporal server and the worker, which run in the background.
 */
export class Backend implements Caller {
  readonly home: Home;
  readonly cwd: string;
  readonly env = process.env;
  readonly notify: (message: string) => void;
  #store: Promise<Store> | undefined;
  readonly #clients = new Map<string, ReturnType<typeof openClient>>();

  constructor({ home, cwd = process.cwd(), onNotice = () => {} }: ConnectOptions) {
    this.home = homeAt(home);
    this.cwd = cwd;
    this.notify = onNotice;
  }

  store(): Promise<Store> {
    this.#store ??= import('../store/store.ts')
      .then(({ openStore }) => openStore(this.home))
      .catch((error: unknown) => {
        this.#store = undefined;
        throw error;
      });
    return this.#store;
  }

  /** Returns the database only if it already exists, for read-only calls that must not create oncely's data folder. */
  async existingStore(): Promise<Store | undefined> {
    return this.#store || this.env.ONCELY_DATABASE_URL || existsSync(this.home.store)
      ? this.store()
      : undefined;
  }

  /**
   * Starts the Temporal server and the worker if they are not running. Set `waiting` if the caller only waits for a
   * result. With `waiting`, this throws if the user has stopped them with `oncely down`.
   */
  engine(waiting = false): Promise<TemporalService> {
    return ensureEngine(this.home, this.notify, waiting);
  }

  /**
   * Returns the calls that start, check and wait for workflows. With `waiting`, they do not restart an engine that
   * `oncely down` stopped.
   */
  workflows(waiting = false): Workflows {
    return withHttpShortcut(
      () => this.engine(waiting),
      overGrpc((call) => this.temporal(call, waiting)),
    );
  }

  /**
   * Calls Temporal, starting the engine first if needed. `call` is retried if the server restarts, so it must be safe
   * to repeat.
   */
  async temporal<T>(
    call: (client: Client, service: TemporalService) => Promise<T>,
    waiting = false,
  ): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const service = await this.engine(waiting || attempt > 1);
      try {
        return await call(await this.client(service), service);
      } catch (cause) {
        if (cause instanceof OncelyError) throw cause;
        const { code, message } = problemOf(cause);
        const failure = (words: string): OncelyError => new OncelyError('engine', words, { cause });
        if (hasCode(cause, NOT_READY_CODES)) {
          if (attempt >= ATTEMPTS)
            throw failure(`Temporal cannot take this yet (${message}). Try again in a moment.`);
          await sleep(500 * 2 ** attempt);
        } else if (!hasCode(cause, PASSING_CODES))
          throw code === 'internal' ? cause : new OncelyError(code, message, { cause });
        else if (attempt >= ATTEMPTS || !service.embedded)
          throw failure(`Cannot reach Temporal at ${service.connection.address}: ${message}`);
      }
    }
  }

  async client(service: TemporalService): Promise<Client> {
    const { openClient } = await import('../engine/temporal-client.ts');
    const key = `${service.connection.address}/${service.namespace}`;
    return getOrCreate(this.#clients, key, () => openClient(service)).client;
  }

  async close(): Promise<void> {
    const [clients, store] = [[...this.#clients.values()], this.#store];
    this.#clients.clear();
    this.#store = undefined;
    await Promise.all(clients.map(({ close }) => close()));
    await store?.then(
      (open) => open.close(),
      () => {},
    );
  }
}

function hasCode(error: unknown, codes: unknown[]): boolean {
  return (
    error instanceof Error &&
    (codes.includes((error as { code?: unknown }).code) || hasCode(error.cause, codes))
  );
}
