/** Processes that nobody should signal, started among the commands and in their folder. */
import { type ChildProcess, spawn } from 'node:child_process';
import { until } from './until.ts';

const AT_ONCE = 8;

export class Bystanders {
  readonly #program: string;
  readonly #cwd: string;
  readonly #present = new Set<ChildProcess>();
  readonly #signals: string[] = [];

  constructor(program: string, cwd: string) {
    this.#program = program;
    this.#cwd = cwd;
  }

  add(): void {
    const child = spawn(this.#program, { cwd: this.#cwd, stdio: ['pipe', 'pipe', 'ignore'] });
    const got = (signal: unknown): unknown => this.#signals.push(`${child.pid} got ${String(signal).trim()}`);
    child.stdout.on('data', got);
    child.on('close', (_, signal) => this.#present.delete(child) && signal && got(signal));
    this.#present.add(child);
    [...this.#present].at(-AT_ONCE - 1)?.stdin?.destroy();
  }

  /** Sends them all away, and gives the signals that any of them got. */
  async dismiss(): Promise<string[]> {
    for (const child of this.#present) child.stdin?.destroy();
    await until(() => this.#present.size === 0, 60_000);
    for (const child of this.#present) {
      this.#signals.push(`${child.pid} was stopped`);
      this.#present.delete(child);
      child.kill('SIGKILL');
    }
    return this.#signals;
  }
}
