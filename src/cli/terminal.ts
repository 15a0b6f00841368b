import { ERROR_CODES, type Problem } from '../contracts/errors.ts';
import { oneLine, printable, shorten } from '../contracts/text.ts';

const QUIET_PROGRESS_MS = 5000;

/**
 * Escapes the control and bidirectional characters that JSON.stringify leaves alone, because a terminal would act on
 * them.
 */
export function escapeForTerminal(json: string): string {
  return json.replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Prints results to stdout, and notes and progress to stderr. Control characters are removed or escaped in both. */
export class Terminal {
  json: boolean;
  #progressShown = false;
  #progressAt = Date.now();

  constructor(json: boolean) {
    this.json = json;
  }

  /** Whether the CLI can prompt the user. */
  get interactive(): boolean {
    return !this.json && Boolean(process.stdin.isTTY && process.stdout.isTTY);
  }

  result(value: unknown, text: () => string): void {
    this.clearProgress();
    const output = this.json ? escapeForTerminal(JSON.stringify(value, null, 2)) : printable(text());
    if (output) process.stdout.write(`${output}\n`);
  }

  note(message: string): void {
    this.clearProgress();
    process.stderr.write(`${printable(message)}\n`);
  }

  /** Shows progress. On a terminal it rewrites one line in place, and otherwise it prints a line every few seconds. */
  progress(message: string): void {
    if (process.stderr.isTTY) {
      process.stderr.write(`\r\x1b[K${shorten(oneLine(message), (process.stderr.columns || 80) - 1)}`);
      this.#progressShown = true;
    } else if (Date.now() - this.#progressAt > QUIET_PROGRESS_MS || message.includes('waiting until')) {
      this.#progressAt = Date.now();
      this.note(oneLine(message));
    }
  }

  clearProgress(): void {
    if (this.#progressShown) process.stderr.write('\r\x1b[K');
    this.#progressShown = false;
  }

  fail(error: Problem): void {
    if (this.json) this.result({ error }, () => '');
    else this.note(`oncely: ${error.message}`);
    process.exitCode = ERROR_CODES[error.code];
  }
}
