/**
 * Every error code, with the CLI's exit status for it. Status 2 means that the input was bad and nothing was done.
 * Status 1 means that something failed.
 */
export const ERROR_CODES = {
  /** A flag, an argument or a setting is wrong. */
  bad_input: 2,
  /** An input document is empty, or is not valid in its format. */
  bad_source: 2,
  /** An input document is not valid text in the chosen encoding. */
  bad_encoding: 2,
  /** A named file is missing, or may not be read. */
  missing_file: 2,
  /** The input exceeds a documented size limit. */
  too_large: 2,
  /** No execution or issue has that ID or number. */
  not_found: 2,
  /** The ID was already used for another request. */
  id_conflict: 2,
  /** The execution is not in a state that allows this. */
  wrong_state: 2,
  /** The user approved or chose something that has changed since it was shown to them, so nothing was done. */
  changed: 2,
  /** The user's settings do not allow this action. */
  not_allowed: 2,
  /** There is no token for the tracker, or the token is rejected or lacks a permission. */
  tracker_access: 2,
  /** The tracker refused one write. */
  tracker_refused: 1,
  /** A tracker, a webhook or another service could not be reached, or kept failing. */
  unreachable: 1,
  /** Something was sent, and nobody can tell whether it arrived. */
  unconfirmed: 1,
  /** A command's program cannot be started. */
  cannot_start: 1,
  /** A command's exit status is unknown, because the machine restarted or the process that supervised it was killed. */
  lost: 1,
  /** `oncely work` failed in the agent, in git or in the verification command, or the agent gave no usable answer. */
  work_failed: 1,
  /** A fetched web page returned an HTTP error status. */
  http_status: 1,
  /** The audit log's path holds a file or a link that oncely did not create. */
  log_unsafe: 1,
  /** oncely's data folder cannot be written, because the disk is full or permission is denied. */
  storage: 1,
  /** The database was written by a newer version of oncely. */
  store_too_new: 1,
  /** The Temporal server or the worker cannot be found or started. */
  engine: 1,
  /** oncely itself has a bug. */
  internal: 1,
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

/** The form that an error has in JSON output and in audit logs. */
export interface Problem {
  code: ErrorCode;
  message: string;
  /** Advice on how to fix the error, if the message has none. */
  hint?: string;
}

/** An expected error that a retry would not fix. Its message names the cause and says what to do. */
export class OncelyError extends Error {
  override readonly name = 'OncelyError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

function isErrorCode(value: unknown): value is ErrorCode {
  return typeof value === 'string' && Object.hasOwn(ERROR_CODES, value);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/**
 * Extracts the code and the message from an error, looking through the failures that Temporal wraps around it. An
 * unknown error gets the code `internal`.
 */
export function problemOf(error: unknown): Problem {
  let innermost = error;
  for (let at = error; at instanceof Error; at = at.cause) {
    const code = at instanceof OncelyError ? at.code : (at as { type?: unknown }).type;
    if (isErrorCode(code)) return { code, message: at.message };
    innermost = at;
  }
  return { code: 'internal', message: messageOf(innermost) };
}

export const badInput = (message: string): OncelyError => new OncelyError('bad_input', message);
export const wrongState = (message: string): OncelyError => new OncelyError('wrong_state', message);
export const notAllowed = (message: string): OncelyError => new OncelyError('not_allowed', message);
export const noTrackerAccess = (message: string): OncelyError => new OncelyError('tracker_access', message);

/** Returns true if the error is an OncelyError with one of these codes. If no code is given, any code counts. */
export function isOncelyError(error: unknown, ...codes: ErrorCode[]): error is OncelyError {
  return error instanceof OncelyError && (codes.length === 0 || codes.includes(error.code));
}

/**
 * Returns a `catch` handler that swallows an OncelyError with one of these codes, or with any code if none is given.
 * It rethrows all other errors.
 */
export function tolerate(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!isOncelyError(error, ...codes)) throw error;
  };
}

/** Returns a `catch` handler that turns the system error with this code into undefined, and rethrows all others. */
export function tolerateSystemError(code: 'ENOENT' | 'EEXIST'): (error: unknown) => undefined {
  return (error) => {
    if (codeOf(error) !== code) throw error;
  };
}
