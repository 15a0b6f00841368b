/** Every error code, with the CLI's exit status for it: 2 is bad input and nothing done, 1 is a failure. */
export const ERROR_CODES = {
  /** A flag, an argument or a setting is wrong. */
  bad_input: 2,
  /** A source cannot be read as its format, or is empty. */
  bad_source: 2,
  /** A source's bytes are not valid text in the chosen encoding. */
  bad_encoding: 2,
  /** A named file is missing, or may not be read. */
  missing_file: 2,
  /** Input is past a documented limit. */
  too_large: 2,
  /** No execution or issue goes by that name. */
  not_found: 2,
  /** The ID was already used for another request. */
  id_conflict: 2,
  /** The execution is not in a state that allows this. */
  wrong_state: 2,
  /** The execution has changed since the person saw it. */
  changed: 2,
  /** The user's settings do not allow it. */
  not_allowed: 2,
  /** The tracker has no token, refuses it, or grants it too little. */
  tracker_access: 2,
  /** The tracker refused one write. */
  tracker_refused: 1,
  /** A receiver could not be reached, or kept failing. */
  unreachable: 1,
  /** Something was sent, and nobody can tell whether it arrived. */
  unconfirmed: 1,
  /** A command's program cannot be started. */
  cannot_start: 1,
  /** Nobody saw how a command ended: the machine restarted, or its supervisor was killed. */
  lost: 1,
  /** An agent, git or a verification failed, or an agent gave no usable answer. */
  work_failed: 1,
  /** A page answered with an error status. */
  http_status: 1,
  /** The audit log's name is taken by something that oncely did not write. */
  log_unsafe: 1,
  /** The home folder cannot be written: a full disk or a denied permission. */
  storage: 1,
  /** A newer oncely wrote the store. */
  store_too_new: 1,
  /** The Temporal server or the worker cannot be found or started. */
  engine: 1,
  /** A fault in oncely itself. */
  internal: 1,
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

/** An error as JSON output and audit logs hold it. */
export interface Problem {
  code: ErrorCode;
  message: string;
  /** What to do about it, where the message does not say. */
  hint?: string;
}

/** An error that trying again will not cure. Its message names the cause and says what to do. */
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

/** Finds the error that oncely raised, also under the failures that Temporal wraps around it. */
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
