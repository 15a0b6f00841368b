import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { homeWithEngine } from '../support/home.ts';
import { screenshot } from '../support/notes.ts';

test('a copy of a stopped home goes on where it stopped, and pruning it keeps what makes things happen once', async () => {
  const [lost, restored] = [homeWithEngine(), homeWithEngine()];
  const before = await lost.sdk();
  const shot = screenshot();
  const command = { id: 'once', command: ['sh', '-c', 'echo ran | tee -a runs'], cwd: lost.cwd };
  await before.exec(command);
  const { id } = await before.file({ text: 'Waiting in the backup', attach: [lost.write('shot.png', shot)] });
  await before.down();
  await before.close();
  cpSync(lost.root, restored.root, { recursive: true });
  const after = await restored.sdk();

  expect((await after.review(id, { approve: true })).totals.created).toBe(1);
  expect(await after.prune()).toEqual({
    executions: 0,
    inboxEntries: 0,
    deliveries: 0,
    planAnswers: 0,
    histories: 0,
  });
  await after.remind({ id: 'daily', text: 'Stand-up', every: '1d' });
  const client = await restored.temporal();
  // A workflow that is refused at its start still leaves its input in a history.
  const bulky = { taskQueue: client.taskQueue, args: [{ text: 'x'.repeat(1_500_000) }] };
  for (const workflowId of ['a', 'b'])
    await client.workflow.execute('reminder', { ...bulky, workflowId }).catch(() => {});
  await expect.poll(async () => (await client.workflow.count('ExecutionStatus != "Running"')).count).toBe(4);
  const size = () =>
    ['', '-wal'].reduce(
      (sum, end) => sum + statSync(join(restored.root, `engine/temporal.db${end}`)).size,
      0,
    );
  const full = size();

  expect(await after.prune({ olderThan: '0' })).toMatchObject({ executions: 2, histories: 4 });
  expect(await after.prune({ olderThan: '0' })).toMatchObject({ executions: 0, histories: 0 });
  expect(size()).toBeLessThan(full - 3_000_000);
  expect((await client.workflow.getHandle('daily').describe()).status.name).toBe('RUNNING');

  expect(readdirSync(join(restored.root, 'commands'))).toEqual([]);
  expect(await after.exec(command)).toMatchObject({ state: 'done', stdout: '' });
  expect(readFileSync(join(lost.cwd, 'runs'), 'utf8')).toBe('ran\n');
  expect(readFileSync(fileURLToPath((await after.issue(1)).attachments[0].url))).toEqual(shot);
});
