import { DBOS } from '@dbos-inc/dbos-sdk';
import { onTestFinished } from 'vitest';
import { newDatabase, startPostgres } from '../../test/support/postgres.ts';

/** Starts DBOS on a PostgreSQL of its own. Gives a function that runs one workflow of so many no-op steps. */
export async function startDbos() {
  const postgres = await startPostgres();
  const steps = DBOS.registerWorkflow(
    async (count) => {
      for (let step = 0; step < count; step++) await DBOS.runStep(async () => {}, { name: 'nothing' });
    },
    { name: 'steps' },
  );
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: await newDatabase(postgres.url), logLevel: 'error' });
  await DBOS.launch();
  onTestFinished(async () => {
    await DBOS.shutdown();
    await postgres.stop();
  });
  await steps(100);
  return steps;
}
