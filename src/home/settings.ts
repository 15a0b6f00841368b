import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { badInput, codeOf, messageOf } from '../contracts/errors.ts';

/**
 * Reads and validates a settings file: the user's `config.json` or a project's `oncely.json`. Each caller passes a
 * schema for only the keys that it needs. A missing file counts as `{}`.
 */
export async function readSettings<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  let value: unknown = {};
  try {
    value = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (cause) {
    if (codeOf(cause) !== 'ENOENT') {
      // JSON.parse quotes the text around a syntax error, which could be a secret. So only the position is shown.
      const reason =
        cause instanceof SyntaxError
          ? `it is not valid JSON${/ at position \d+/.exec(cause.message)?.[0] ?? ''}`
          : messageOf(cause);
      throw badInput(`Cannot read ${path}: ${reason}. Correct or remove the file.`);
    }
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw badInput(`Correct ${path}:\n${z.prettifyError(parsed.error)}`);
}
