/**
 * Sets up the coding agent that the `reader` setting names. oncely asks this agent when it is unsure how to split a
 * document into issues.
 */
import * as z from 'zod';
import { digest } from '../contracts/digest.ts';
import { isOncelyError } from '../contracts/errors.ts';
import { readSettings } from '../home/settings.ts';
import type { Consultant } from '../sources/reading.ts';
import type { Backend } from './backend.ts';

const Settings = z.object({ reader: z.string().min(1).optional() });

/** If `mayStart` is false, the agent is not run, and only an answer that was recorded earlier is used. */
export async function createReader(backend: Backend, mayStart: boolean): Promise<Consultant | undefined> {
  const { reader: name } = await readSettings(backend.home.config, Settings);
  if (!name) return undefined;
  return {
    name,
    async ask(text) {
      const { askOnce, recordedAnswer } = await import('./ask-agent.ts');
      const key = `read-${digest(name, text)}`;
      if (!mayStart)
        return (
          (await recordedAnswer(backend, name, key)) ??
          `The reader ${name} was not asked, because a dry run or a correction starts no agent.`
        );
      // Only the numbers in the agent's answer are kept, so none of the agent's words can reach an issue.
      const numbersOf = (list: unknown[]): number[] =>
        list.map((item) => (/^\[?\d{1,9}\]?$/.test(`${item}`) ? Number(/\d+/.exec(`${item}`)) : -1));
      return askOnce(backend, { agent: name, phase: 'read', key, text }, numbersOf).catch(
        (error: unknown) => {
          if (!isOncelyError(error, 'work_failed')) throw error;
          return `The reader ${error.message}`;
        },
      );
    },
  };
}
