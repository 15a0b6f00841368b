/** Helpers for interactive prompts. If the user cancels a prompt, such as with Ctrl-C, they throw `Left`. */
import { isCancel, select } from '@clack/prompts';

export class Left extends Error {}

export async function answer<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const value = await prompt;
  if (isCancel(value)) throw new Left();
  return value as Exclude<T, symbol>;
}

export const pick = <T extends string>(
  message: string,
  choices: Partial<Record<T, string | false>>,
): Promise<T> =>
  answer(
    select<string>({
      message,
      options: Object.entries(choices).flatMap(([value, label]) =>
        typeof label === 'string' ? [{ value, label }] : [],
      ),
    }),
  ) as Promise<T>;
