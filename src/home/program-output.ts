import { type ExecFileOptions, execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program and returns what it printed, trimmed. Returns the empty string if the program fails or is missing. */
export async function readProgramOutput(
  [program = '', ...args]: string[],
  options: ExecFileOptions,
): Promise<string> {
  const printed = await promisify(execFile)(program, args, options).catch(() => undefined);
  return printed?.stdout.toString().trim() ?? '';
}
