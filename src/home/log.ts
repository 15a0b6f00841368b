import { type DestinationStream, type Logger, pino } from 'pino';
import { maskUrlPasswords } from '../contracts/url-password.ts';

const SECRET_KEYS = ['token', 'taskToken', 'authorization', 'apiKey', 'password', 'secret', 'secrets', 'env'];
const SECRET_NAME = /TOKEN|SECRET|PASSWORD|API_?KEY|KEY_DATA/i;
const MASK = '[redacted]';

/** Masks passwords in URLs, and the values of environment variables whose names look like secrets. */
export function redact(text: string, env: NodeJS.ProcessEnv = process.env): string {
  let masked = maskUrlPasswords(text, MASK);
  for (const [name, value = ''] of Object.entries(env)) {
    if (SECRET_NAME.test(name) && value.length >= 8) masked = masked.replaceAll(value, MASK);
  }
  return masked;
}

/**
 * Write errors, as on a full disk, are ignored so that they do not crash the process. The logging library, pino, tries
 * the failed line again when the next line is logged.
 */
const standardOutput = (): DestinationStream => pino.destination({ sync: true }).on('error', () => {});

/**
 * Creates a logger that writes JSON lines to stdout, with secrets masked. For a background process, stdout is a file in
 * the `logs` folder.
 */
export function createLogger(name: string, destination: DestinationStream = standardOutput()): Logger {
  const env = { ...process.env };
  return pino(
    {
      name,
      level: process.env.ONCELY_LOG_LEVEL || 'info',
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      serializers: { error: pino.stdSerializers.err },
      redact: { paths: SECRET_KEYS.flatMap((key) => [key, `*.${key}`]), censor: MASK },
      hooks: { streamWrite: (line) => redact(line, env) },
    },
    destination,
  );
}
