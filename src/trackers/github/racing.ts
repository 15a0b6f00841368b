import { Refusal } from '../hosted/rest.ts';

/** A name that is taken means that somebody was quicker: a doubt, which a look settles. */
export async function racing<T>(request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw error instanceof Refusal && /already[_ ]exists/.test(error.message)
      ? new Error(error.message)
      : error;
  }
}
