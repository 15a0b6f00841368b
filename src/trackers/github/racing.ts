import { Refusal } from '../hosted/rest.ts';

/**
 * Turns an "already exists" refusal into a plain error. The outcome then counts as unknown, so the caller searches for
 * what the other writer created.
 */
export async function racing<T>(request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw error instanceof Refusal && /already[_ ]exists/.test(error.message)
      ? new Error(error.message)
      : error;
  }
}
