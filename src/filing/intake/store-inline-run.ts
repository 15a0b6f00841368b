import { digest } from '../../contracts/digest.ts';
import { badInput } from '../../contracts/errors.ts';
import { checkId } from '../../contracts/execution.ts';
import type { IssueRunInput } from '../../contracts/issue-run.ts';
import { findExecution } from '../../store/executions.ts';
import type { Store } from '../../store/store.ts';
import { addRun } from '../run.ts';
import { keepInStore } from './files.ts';
import { readInput } from './read-sources.ts';

/**
 * Stores a run for text that was passed directly in the workflow's input. Any Temporal client can send such input, so
 * it is not trusted to name a file or a tracker.
 */
export async function admitInlineRun(
  store: Store,
  id: string,
  { notes, yes, one }: IssueRunInput,
): Promise<void> {
  if (typeof notes !== 'string') {
    if ((await findExecution(store, id))?.execution.kind === 'issueRun') return;
    throw badInput('Give the notes as input, such as {"notes": "- First finding\\n- Second finding"}.');
  }
  const { findings, ...intake } = await readInput(
    {
      cwd: '/',
      sources: [{ name: 'notes', nameless: true, bytes: [Buffer.from(notes)] }],
      settings: { one: one === true },
    },
    keepInStore(store, checkId(id)),
  );
  const request = { ...intake, target: 'local' };
  await addRun(store, {
    id,
    request,
    findings,
    requestDigest: digest(notes, one === true),
    approved: yes === true,
  });
}
