/**
 * The folder with the records of one run of a command. The supervisor process that runs the command writes them, and
 * any worker can read them later, even after a crash.
 */
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommandEnding } from '../contracts/command-status.ts';
import { createFile, readRecord, replaceFile } from '../home/durable-file.ts';
import type { Identity } from './identity.ts';
import type { SandboxReport } from './sandbox/request.ts';

export type Exit = Pick<CommandEnding, 'exitCode' | 'signal' | 'failure' | 'lost'>;

interface Records {
  /**
   * Names the one supervisor process that may start the command. If `supervisor` is missing, the command was cancelled
   * before it started.
   */
  claim: { supervisor?: Identity; tag: string };
  child: Identity;
  exit: Exit;
  /**
   * This file is deleted when the command's timeout runs out. Time in system sleep does not count. The timeout is
   * marked by deleting a file, not by writing one, because deleting is possible even on a full disk.
   */
  timeLeft: true;
  /**
   * The processes that were still in the command's process group when the command exited. This file is written only on
   * macOS, where such processes cannot become the supervisor's children.
   */
  orphans: Identity[];
  /** The process that copies the caller's stdin into the named pipe `stdin`. */
  feeder: Identity;
  /**
   * The size and hash of the stdin that was copied. It is written only if hashing was asked for and the input reached
   * its end.
   */
  fed: { bytes: number; sha256: string };
  /** The command was still running when oncely began to stop it. */
  interrupted: true;
  /** The command was stopped because it wrote no output for too long. */
  silent: true;
  /** The processes that were sent SIGTERM. They get SIGKILL later even if they have left the command's process tree. */
  terminated: Identity[];
  /** Some output could not be written, as on a full disk. */
  spilled: true;
  /** What the sandbox allowed and refused, if the command ran in one. */
  sandbox: SandboxReport;
}

export class CommandFolder {
  readonly path: string;
  /**
   * The path of the command's stdin, which is a named pipe or a file. It does not exist if the command has no input.
   */
  readonly stdin: string;

  constructor(path: string) {
    this.path = path;
    this.stdin = join(path, 'stdin');
  }

  /** Returns the parent folder of all runs of a command. */
  static allOf(homeRoot: string, id: string): string {
    return join(homeRoot, 'commands', id);
  }

  /** Returns the folder of one run. `round` is 0 for the first run, and goes up by one with each retry. */
  static of(homeRoot: string, id: string, round: number): CommandFolder {
    return new CommandFolder(join(CommandFolder.allOf(homeRoot, id), String(round)));
  }

  async create(): Promise<void> {
    await mkdir(this.path, { recursive: true, mode: 0o700 });
  }

  /** Empties the folder before a command is stored. An earlier client may have crashed and left its stdin here. */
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

  /**
   * Takes the right to start the command by creating `claim.json`. It returns false if that file already exists. Only
   * the first caller succeeds, so a command never starts twice.
   */
  claim(record: Records['claim']): Promise<boolean> {
    return createFile(join(this.path, 'claim.json'), JSON.stringify(record));
  }
}
