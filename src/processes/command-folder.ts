/** The folder in which a supervisor records one run of a command. It is all that a later worker needs. */
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommandEnding } from '../contracts/command-status.ts';
import { createFile, readRecord, replaceFile } from '../home/durable-file.ts';
import type { Identity } from './identity.ts';

export type Exit = Pick<CommandEnding, 'exitCode' | 'signal' | 'failure'>;

interface Records {
  /** Who may start the command. Without a supervisor, it was cancelled before it started. */
  claim: { supervisor?: Identity; tag: string };
  child: Identity;
  exit: Exit;
  /** There until the command has been awake for its whole timeout. A full disk can still delete it. */
  timeLeft: true;
  /** What was left of the command's process group at its exit, where the supervisor cannot adopt orphans. */
  orphans: Identity[];
  /** The process that copies the caller's stdin into the folder's pipe. */
  feeder: Identity;
  /** What the feeder read, if it was to take note and the input came to an end. */
  fed: { bytes: number; sha256: string };
  /** A stop found the command still running. */
  interrupted: true;
  /** It was stopped because it wrote nothing for too long. */
  silent: true;
  /** Who got TERM. KILL finds them by this even if they have left the tree since. */
  terminated: Identity[];
  /** The disk did not take all of the output. */
  spilled: true;
}

export class CommandFolder {
  readonly path: string;
  /** A pipe or a file, if the command has input. */
  readonly stdin: string;

  constructor(path: string) {
    this.path = path;
    this.stdin = join(path, 'stdin');
  }

  /** The folder that holds every round of a command. */
  static allOf(homeRoot: string, id: string): string {
    return join(homeRoot, 'commands', id);
  }

  /** Each retry is another round, with a folder of its own. */
  static of(homeRoot: string, id: string, round: number): CommandFolder {
    return new CommandFolder(join(CommandFolder.allOf(homeRoot, id), String(round)));
  }

  async create(): Promise<void> {
    await mkdir(this.path, { recursive: true, mode: 0o700 });
  }

  /** For a command that is being stored: a client that died at this point may have left its input here. */
  async reset(): Promise<void> {
    await rm(this.path, { recursive: true, force: true });
    await this.create();
  }

  read<Name extends keyof Records>(name: Name): Promise<Records[Name] | undefined> {
    return readRecord(join(this.path, `${name}.json`));
  }

  write<Name extends keyof Records>(name: Name, record: Records[Name]): Promise<void> {
    return replaceFile(join(this.path, `${name}.json`), JSON.stringify(record));
  }

  remove(name: keyof Records): Promise<void> {
    return rm(join(this.path, `${name}.json`), { force: true });
  }

  /** Only the first claim is written, and it is on disk before this returns. So a command starts once. */
  claim(record: Records['claim']): Promise<boolean> {
    return createFile(join(this.path, 'claim.json'), JSON.stringify(record));
  }
}
