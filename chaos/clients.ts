/** The client processes. A request that gets no answer, or an error, is made again with the same words. */
import { type ChildProcess, fork } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Identity, identify } from '../src/processes/identity.ts';
import type { Answer } from './client.ts';
import { until } from './until.ts';
import type { Verbs } from './verbs.ts';

type Reply = Exclude<Answer, 'ready'>;

export interface Asked {
  verb: keyof Verbs;
  /** The ID of the execution that it starts. */
  starts?: string;
  /** Says whether the client was still without its answer. */
  kill(): boolean;
  /** As `kill`, but with Ctrl-C, and the request is not made again. */
  interrupt(): boolean;
}

const STARTING = ['file', 'sync', 'undo', 'remind', 'exec', 'fetch', 'work'];
const COUNT = 3;
const AGAIN_MS = 300;

export class Clients extends EventEmitter<{ asked: [Asked] }> {
  readonly #all = new Set<ChildProcess>();
  readonly #ready = new Set<ChildProcess>();
  readonly #open = new Map<number, { child: ChildProcess; settle(reply?: Reply): void }>();
  #serial = 0;
  #stopped = false;

  constructor(cwd: string, log: string, args: string[]) {
    super();
    const fd = openSync(log, 'a');
    const start = (): void => {
      const child = fork(join(import.meta.dirname, 'client.js'), args, {
        cwd,
        stdio: ['ignore', fd, fd, 'ipc'],
      });
      this.#all.add(child);
      child.on('message', (answer: Answer) => {
        if (answer === 'ready') this.#ready.add(child);
        else this.#open.get(answer.serial)?.settle(answer);
      });
      child.on('exit', () => {
        this.#all.delete(child);
        this.#ready.delete(child);
        for (const call of this.#open.values()) if (call.child === child) call.settle();
        if (!this.#stopped) start();
      });
    };
    for (let count = 0; count < COUNT; count++) start();
  }

  async ask<Verb extends keyof Verbs>(
    verb: Verb,
    request: Parameters<Verbs[Verb]>[0],
  ): Promise<Awaited<ReturnType<Verbs[Verb]>>> {
    for (; !this.#stopped; await sleep(AGAIN_MS)) {
      const serial = this.#serial++;
      const child = await until(() => [...this.#ready][serial % this.#ready.size], 1000);
      if (!child) continue;
      const reply = await new Promise<Reply | undefined>((settle) => {
        this.#open.set(serial, { child, settle });
        child.send({ serial, verb, request }, (error) => error && settle(undefined));
        const end = (signal: NodeJS.Signals): boolean =>
          this.#open.has(serial) && this.#ready.delete(child) && child.kill(signal);
        this.emit('asked', {
          verb,
          starts: STARTING.includes(verb) ? (request as { id: string }).id : undefined,
          kill: () => end('SIGKILL'),
          interrupt() {
            const ended = end('SIGINT');
            if (ended) settle({ serial });
            return ended;
          },
        });
      });
      this.#open.delete(serial);
      if (reply && reply.error === undefined) return reply.value as never;
    }
    // Its order stays unfinished, which the judge has counted.
    return new Promise<never>(() => {});
  }

  all(): (Identity | undefined)[] {
    return [...this.#all].map(({ pid = 0 }) => identify(pid));
  }

  stop(): void {
    this.#stopped = true;
    for (const child of this.#all) child.kill('SIGKILL');
  }
}
