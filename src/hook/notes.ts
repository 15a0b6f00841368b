/** What the hook remembers of one session between prompts, as files, which are quicker to reach than the database. */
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

  /** IDs of steps that were asked for and whose answers the agent has not got yet, oldest first. */
  unreportedSteps(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names.filter((name) => name.startsWith(STEP)).sort();
  }

  addStep(): string {
    const id = `${STEP}${Date.now()}-${randomUUID()}`;
    this.#write(id, '');
    return id;
  }

  /** True for just one of the hooks that hold this step's answer: the one that prints it. */
  claimStep(id: string): boolean {
    try {
      unlinkSync(join(this.#folder, id));
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return false;
      throw error;
    }
  }

  /** How many bytes of a transcript were searched for images. */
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
