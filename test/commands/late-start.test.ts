import { asyncLocalStorage } from '@temporalio/activity';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hostActivities } from '../../src/activities/command.ts';
import { endExecution } from '../../src/executions/end.ts';
import { addSecrets, readSecrets } from '../../src/home/secrets.ts';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { addExecution, readExecution, reopenExecution } from '../../src/store/executions.ts';
import { freshStore } from '../support/store.ts';

test("a worker that froze while it started a command leaves the retry's environment", async () => {
  const store = await freshStore();
  const id = 'one';
  await addExecution(store, { id, kind: 'command', summary: id, requestDigest: id, input: {}, request: {} });
  const start = () =>
    asyncLocalStorage.run({ info: { workflowExecution: { workflowId: id } } }, () =>
      hostActivities({ store }).startCommand(),
    );
  const read = vi.spyOn(CommandFolder.prototype, 'read').mockResolvedValue({ tag: 'claimed' });
  onTestFinished(() => read.mockRestore());
  read.mockImplementationOnce(async () => {
    await endExecution(store, id, { state: 'failed', progress: 'failed' });
    await reopenExecution(store, await readExecution(store, id));
    await addSecrets(store.home, id, { TOKEN: 'new' });
    return { tag: 'claimed' };
  });
  await start();
  expect(await readSecrets(store.home, id)).toEqual({ TOKEN: 'new' });
  await start();
  expect(await readSecrets(store.home, id)).toEqual({});
});
