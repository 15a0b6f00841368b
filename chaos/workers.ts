/** Two workers serve the queue, so that one takes over while the other is dead or frozen. */
import { type ChildProcess, spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { readState } from '../src/engine/state.ts';
import type { Home } from '../src/home/home.ts';
import { type Identity, identify, isRunning } from '../src/processes/identity.ts';

export class Workers {
  readonly #home: Home;
  readonly #own = new Map<ChildProcess, Identity | undefined>();
  #stopped = false;

  /** Keeps `count` running, beside the one that the home's keeper may keep. */
  constructor(home: Home, args: string[], count: number, log: string) {
    this.#home = home;
    const fd = openSync(log, 'a');
    const start = (): void => {
      const child = spawn(process.execPath, args, {
        // When a shell exits, a job with a stopped member is sent SIGCONT as a whole, which the bystanders would record.
        detached: true,
        stdio: ['ignore', fd, fd, 'pipe'],
        env: { ...process.env, ONCELY_READY_FD: '3' },
      });
      this.#own.set(child, undefined);
      child.stdio[3]
        ?.on('error', () => {})
        .once('data', () => {
          if (this.#own.has(child)) this.#own.set(child, identify(child.pid ?? 0));
        });
      child.on('exit', () => {
        this.#own.delete(child);
        if (!this.#stopped) start();
      });
    };
    for (let started = 0; started < count; started++) start();
  }

  /** Those that have begun to poll. */
  async ready(): Promise<Identity[]> {
    const state = await readState(this.#home);
    const kept = state?.ready.worker === state?.worker?.pid ? state?.worker : undefined;
    return [kept, ...this.#own.values()].filter((worker): worker is Identity => isRunning(worker));
  }

  stop(): void {
    this.#stopped = true;
    for (const child of this.#own.keys()) child.kill('SIGKILL');
  }
}
