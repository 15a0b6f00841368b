import * as z from 'zod';
import { badInput } from '../../contracts/errors.ts';

export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw badInput(z.prettifyError(parsed.error));
}

/** A positive integer in a URL's path or query. */
export const counted = z.coerce.number().int().positive();
