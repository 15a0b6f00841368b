import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { badInput, codeOf, messageOf } from '../contracts/errors.ts';

/**
 * Reads a settings file that a person wrote: the home's `config.json`, or a project's `oncely.json`.
 * Each part of oncely passes the schema of its own keys. A missing file counts as `{}`.
 */
export async function readSettings<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  let value: unknown = {};
  try {
    value = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (cause) {
    if (codeOf(cause) !== 'ENOENT') {
      // The parser quotes the text around a fault, and settings may hold secrets.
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
