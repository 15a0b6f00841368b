import { OncelyError } from '../../contracts/errors.ts';
import { asData } from '../agent/prompts.ts';
import { readOutput, shellCommand } from '../commands.ts';
import { dropUncommitted, openGit } from '../git/worktree.ts';
import { done, type Handler, IN_SLOT, running } from './handler.ts';

/** How much of the end of a failed verification's output the agent is shown. */
const FEEDBACK_BYTES = 16 * 1024;

export const verifying: Handler<'verifying'> = {
  step: () => running('verifying', IN_SLOT),
  command: async ({ work }) => shellCommand('verify', 'Verifying', work.request.verify),
  async conclude({ store, work, state, command }) {
    const { passed, how, undecided, stdout, stderr } = await readOutput(store, command, FEEDBACK_BYTES);
    await dropUncommitted(await openGit(store, work), work);
    if (undecided)
      throw new OncelyError(
        'work_failed',
        `The verification gave no result (${how}). See: oncely log ${command}`,
      );
    const output = asData('The end of its output', `${stdout}\n${stderr}`.trim());
    const feedback = `Your change is committed, but \`${work.request.verify}\` failed (${how}). Fix that.\n${output}`;
    return {
      event: done(passed ? {} : { feedback }),
      verification: { passed, rounds: state.change.rounds || 1, command },
      log: passed ? 'The verification passed' : `The verification failed (${how})`,
    };
  },
};
