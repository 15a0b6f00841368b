/** Lets a face that shows an execution for a long time answer only what the person saw. */
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import type { AnyExecution } from './kinds.ts';

export interface VersionVerbs {
  /**
   * Calls `answer` only if the execution still has the version that `versionOf` gave for what the person saw, and
   * otherwise throws `changed`. One client's calls for an execution take turns, so a double click answers once.
   *
   *     await oncely.ifUnchanged(run.id, versionOf(run), () => oncely.retry(run.id, { detach: true }));
   */
  ifUnchanged<T>(id: string, version: string, answer: () => Promise<T>): Promise<T>;
}

/** Changes whenever the question, a decision on it, or the failure does. */
export function versionOf(execution: AnyExecution): string {
  const { state, updatedAt } = execution;
  if (state === 'waiting' && 'findings' in execution) return digest(execution.findings);
  if (state === 'waiting' && 'proposal' in execution) return digest(execution.proposal);
  return digest(state, updatedAt);
}

export function versionVerbs(show: (id: string) => Promise<AnyExecution>): VersionVerbs {
  const turns = new Map<string, Promise<unknown>>();
  return {
    async ifUnchanged(id, version, answer) {
      const answerInTurn = async (): Promise<Awaited<ReturnType<typeof answer>>> => {
        if (versionOf(await show(id)) === version) return await answer();
        throw new OncelyError(
          'changed',
          'This has changed since you saw it, so your answer was not taken. Look at it again.',
        );
      };
      const turn = (turns.get(id) ?? Promise.resolve()).then(answerInTurn, answerInTurn);
      turns.set(id, turn);
      try {
        return await turn;
      } finally {
        if (turns.get(id) === turn) turns.delete(id);
      }
    },
  };
}
