import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { flushLog, logPath, withLog } from '../../src/filing/writing/audit-log.ts';
import { addLine } from '../../src/store/audit-lines.ts';
import { addExecution } from '../../src/store/executions.ts';
import { runBeside } from '../support/interleave.ts';
import { freshStore } from '../support/store.ts';

test('a late attempt does not cut off the last line of a run whose end is about to be committed', async () => {
  const store = await freshStore();
  const id = 'one';
  await addExecution(store, { id, kind: 'issueRun', summary: id, requestDigest: id, input: {}, request: {} });
  await addLine(store, id, 'start', { event: 'start' });

  const steps = new EventEmitter();
  const ending = store.atomically(async () => {
    await addLine(store, id, 'end/0', { event: 'end' });
    await flushLog(store, id);
    steps.emit('written');
    await once(steps, 'commit');
  });
  await once(steps, 'written');
  const late = () => withLog(store, id, async () => {});
  await runBeside(store, late, () => steps.emit('commit'));
  await ending;

  const lines = readFileSync(logPath(store.home, id), 'utf8').trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line).event)).toEqual(['start', 'end']);
});
