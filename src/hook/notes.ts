/**
 * What `oncely hook` remembers about a coding agent's session between prompts. It is kept in files, which are quicker
 * to reach than the database. A "step" is one request by the hook for the notices and reminders that are waiting for
 * the agent.
 */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { codeOf } from '../contracts/errors.ts';
import type { Home } from '../home/home.ts';
import { sweepFolder } from '../home/pasted.ts';

const STEP = 'step-';

export class HookNotes {
  readonly #folder: string;

  constructor(home: Home, session: string) {
    this.#folder = join(home.root, 'hook', digest(session));
  }

  static sweep(home: Home): void {
    sweepFolder(join(home.root, 'hook'));
  }

  /** Returns the IDs of the steps whose replies the hook has not printed yet, oldest first. */
  unreportedSteps(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names.filter((name) => name.startsWith(STEP)).sort();
  }

  addStep(): string {
    const id = `${STEP}${Date.now()}-${randomUUID()}`;
    this.#write(id, '');
    return id;
  }

  /** Claims the right to print a step's reply. If several hook processes have the same reply, only one gets true. */
  claimStep(id: string): boolean {
    try {
      unlinkSync(join(this.#folder, id));
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return false;
      throw error;
    }
  }

  /** Returns how many bytes of this transcript file have already been searched for images. */
  searched(transcript: string): number {
    const path = join(this.#folder, digest(transcript));
    return existsSync(path) ? Number(readFileSync(path, 'utf8')) || 0 : 0;
  }

  markSearched(transcript: string, bytes: number): void {
    this.#write(digest(transcript), String(bytes));
  }

  #write(name: string, content: string): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, name), content);
  }
}
