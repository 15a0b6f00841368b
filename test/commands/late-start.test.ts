import { asyncLocalStorage } from '@temporalio/activity';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hostActivities } from '../../src/activities/command.ts';
import { endExecution } from '../../src/executions/end.ts';
import { addSecrets, readSecrets } from '../../src/home/secrets.ts';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { addExecution, readExecution, reopenExecution } from '../../src/store/executions.ts';
import { freshStore } from '../support/store.ts';

const id = 'one';

async function storedCommand() {
  const store = await freshStore();
  await addExecution(store, { id, kind: 'command', summary: id, requestDigest: id, input: {}, request: {} });
  const act = (round, step) =>
    asyncLocalStorage.run(
      { info: { workflowExecution: { workflowId: id }, activityId: `${id}/${round}/${step}` } },
      hostActivities({ store })[step],
    );
  const retry = async () => {
    await endExecution(store, id, { state: 'failed', progress: 'failed' });
    await reopenExecution(store, await readExecution(store, id));
  };
  return { store, act, retry };
}

test("a worker that froze while it started a command leaves the retry's environment", async () => {
  const { store, act, retry } = await storedCommand();
  const read = vi.spyOn(CommandFolder.prototype, 'read').mockResolvedValue({ tag: 'claimed' });
  onTestFinished(() => read.mockRestore());
  read.mockImplementationOnce(async () => {
    await retry();
    await addSecrets(store.home, id, { TOKEN: 'new' });
    return { tag: 'claimed' };
  });
  await act(0, 'startCommand');
  expect(await readSecrets(store.home, id)).toEqual({ TOKEN: 'new' });
  await act(1, 'startCommand');
  expect(await readSecrets(store.home, id)).toEqual({});
});

test('a worker that froze before it stopped a command does not call off the retry', async () => {
  const { store, act, retry } = await storedCommand();
  await retry();
  await act(0, 'terminate');
  const claims = [0, 1].map((round) => CommandFolder.of(store.home.root, id, round).read('claim'));
  expect(await Promise.all(claims)).toEqual([{ tag: 'called off' }, undefined]);
});
