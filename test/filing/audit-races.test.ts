/** The audit log, when an end is rolled back or an attempt outlives its workflow. */
import { expect, test, vi } from 'vitest';
import { abandonExecution } from '../../src/executions/end.ts';
import { admitInlineRun } from '../../src/filing/intake/store-inline-run.ts';
import { readRun } from '../../src/filing/run.ts';
import { settleFinding } from '../../src/filing/writing/audit.ts';
import { flushLog, logPath } from '../../src/filing/writing/audit-log.ts';
import { readExecution, reopenExecution } from '../../src/store/executions.ts';
import { amendFinding, readFindings, reopenFindings } from '../../src/store/findings.ts';
import { auditLines } from '../support/home.ts';
import { freshStore } from '../support/store.ts';

const TERMINATED = { state: 'failed', progress: '', error: { code: 'engine', message: 'Terminated.' } };

async function storedRun() {
  const store = await freshStore();
  await admitInlineRun(store, 'one', { notes: 'The export stops', yes: true });
  return {
    store,
    abandon: async () => abandonExecution(store, await readExecution(store, 'one'), TERMINATED),
    logged: () => auditLines(logPath(store.home, 'one')).map(({ event, outcome }) => outcome ?? event),
  };
}

test('a log that was begun by an end that was rolled back is still the log of its run', async () => {
  const { store, abandon, logged } = await storedRun();
  const query = store.query.bind(store);
  const refusing = vi
    .spyOn(store, 'query')
    .mockImplementation((text, ...values) =>
      /insert into inbox/.test(text) ? Promise.reject(new Error('disk I/O error')) : query(text, ...values),
    );
  await expect(abandon()).rejects.toThrow('disk I/O error');
  refusing.mockRestore();

  await abandon();
  expect((await readExecution(store, 'one')).execution.error).toEqual(TERMINATED.error);
  await flushLog(store, 'one');
  expect(logged()).toEqual(['start', 'end']);
});

test('a finding that an attempt from before the retry settles gets its line', async () => {
  const { store, abandon, logged } = await storedRun();
  await amendFinding(store, 'one', 1, { plan: { action: 'create' } });
  const [stale, [record]] = [await readRun(store, 'one'), await readFindings(store, 'one', { index: 1 })];
  await abandon();
  await reopenFindings(store, 'one', 'failed');
  await reopenExecution(store, await readExecution(store, 'one'));

  const result = { action: 'create', issue: null, warnings: [], refused: [] };
  await settleFinding(store, stale, record, 'created', result, 0);
  await settleFinding(store, await readRun(store, 'one'), record, 'created', result, 0);
  await flushLog(store, 'one');
  expect(logged()).toEqual(['start', 'failed', 'end', 'created']);
});
