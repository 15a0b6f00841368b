import type { TargetOptions } from '../client/index.ts';
import { badInput } from '../contracts/errors.ts';
import type { Context } from './context.ts';

/** Returns a callback that asks the user which tracker is meant, or undefined if the terminal is not interactive. */
export function chooser({ terminal }: Context): TargetOptions['choose'] {
  if (!terminal.interactive) return undefined;
  return async (message, targets) => {
    const { select, isCancel } = await import('@clack/prompts');
    const target = await select({ message, options: targets.map((value) => ({ value })) });
    if (isCancel(target)) throw badInput('No target was chosen. Name one with --to.');
    return target;
  };
}
