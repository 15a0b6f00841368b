import { access, constants, stat, statfs } from 'node:fs/promises';
import { messageOf } from '../contracts/errors.ts';
import { formatBytes, LIMITS } from '../contracts/limits.ts';
import { oneLine } from '../contracts/text.ts';
import { createHome, type Home } from '../home/home.ts';
import { builtFile, installedBuild } from '../home/installation.ts';
import { isProgram } from '../processes/find-program.ts';
import { openStore } from '../store/store.ts';
import { damagedStore } from '../store/witness.ts';
import { engineStatus } from './control.ts';
import { installedProgram, namedProgram, PINNED_VERSION, readProgramVersion } from './program.ts';
import { checkServerDatabase, readServerRecord } from './server.ts';
import { outsideService } from './service.ts';

export interface Check {
  name: string;
  ok: boolean;
  /** What the check found. If it failed, this says what is wrong and how to fix it. */
  detail: string;
}

/** Each function returns what it found, or throws what is wrong. */
type Checks = Record<string, () => Promise<string>>;

/** Runs the checks of `oncely doctor`. It starts none of oncely's background processes, and downloads nothing. */
export async function runChecks(home: Home, settings: () => Promise<string>, more: Checks): Promise<Check[]> {
  const checks: Checks = {
    async installation() {
      await access(builtFile('workflows.js'), constants.R_OK);
      return `oncely ${installedBuild().version} on Node.js ${process.versions.node}`;
    },
    async home() {
      createHome(home);
      const { bavail, bsize } = await statfs(home.root);
      const free = formatBytes(bavail * bsize);
      if (bavail * bsize < LIMITS.attachmentBytes)
        throw new Error(`Only ${free} are free in ${home.root}. Free some disk space.`);
      return `${home.root}, mode ${((await stat(home.root)).mode & 0o777).toString(8)}, ${free} free`;
    },
    settings,
    async store() {
      const store = await openStore(home);
      await store.close();
      if (store.shared) return 'PostgreSQL';
      const damage = (await import('../store/sqlite.ts')).findDamage(home.store);
      if (damage) throw damagedStore(home, false, `damaged (${damage})`);
      return `SQLite, ${home.store}`;
    },
    async temporal() {
      const outside = await outsideService(home);
      if (outside) {
        const { Connection } = await import('./temporal-client.ts');
        const connection = await Connection.connect({ ...outside.connection, connectTimeout: '3 s' });
        await connection.workflowService
          .describeNamespace({ namespace: outside.namespace })
          .finally(() => connection.close());
        return `the namespace ${outside.namespace} at ${outside.connection.address}`;
      }
      await checkServerDatabase(home);
      const program =
        namedProgram() ??
        [(await readServerRecord(home))?.program ?? ''].find(isProgram) ??
        installedProgram();
      return program
        ? `${program}: ${await readProgramVersion(program)}`
        : `not installed; the first command fetches ${PINNED_VERSION}`;
    },
    async engine() {
      const { engine, worker, keeper } = await engineStatus(home);
      if (!keeper.pid) return 'no keeper is running; the next command starts one';
      if (engine.embedded && !engine.pid)
        throw new Error(`The Temporal server keeps exiting. See the logs in ${home.logs}`);
      return worker.pid
        ? `running at ${engine.address}`
        : `running at ${engine.address}, without a worker of its own`;
    },
    ...more,
  };
  const results: Check[] = [];
  for (const [name, check] of Object.entries(checks)) {
    const result = await check().then(
      (detail) => ({ ok: true, detail }),
      (error: unknown) => ({ ok: false, detail: oneLine(messageOf(error)) }),
    );
    results.push({ name, ...result });
  }
  return results;
}
