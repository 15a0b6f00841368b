/** The SDK methods that manage the engine: the Temporal server and the worker, which run in the background. */

import { pathToFileURL } from 'node:url';
import { installAtLogin, removeAtLogin } from '../engine/at-login.ts';
import { type EngineStatus, engineStatus, stopEngine } from '../engine/control.ts';
import type { Check } from '../engine/doctor.ts';
import { outsideService } from '../engine/service.ts';
import { fetchSingleUseUrl } from '../engine/web-ui-key.ts';
import { builtFile, installedBuild } from '../home/installation.ts';
import type { Backend } from './backend.ts';
import { type OpenOptions, openPage } from './page.ts';
import { type Pruned, type PruneOptions, prune } from './prune.ts';

export interface UpOptions {
  /** True makes the system start the engine at each login, and false undoes that. Default: no change. */
  atLogin?: boolean;
}

export interface EngineVerbs {
  /** Starts the Temporal server and the worker. Other methods do this by themselves when they need them. */
  up(options?: UpOptions): Promise<EngineStatus>;
  /** Stops the server and the worker. Unfinished executions continue at the next start. */
  down(): Promise<EngineStatus>;
  /** Reports which background processes are running, without starting any. */
  status(): Promise<EngineStatus>;
  doctor(): Promise<{ ok: boolean; checks: Check[] }>;
  /** Starts oncely's web page in the background, and returns its URL. The URL contains an access key, so keep it private. */
  open(options?: OpenOptions): Promise<{ url: string }>;
  /**
   * Frees disk space, and returns a count for each kind of thing deleted. From old executions it deletes command
   * output, fetched pages and copies kept for a retry. It also deletes old inbox messages, reminder deliveries, texts
   * of plan replies, and histories on the embedded Temporal server. It keeps the records of executions, idempotency
   * keys, audit logs, issues and worktrees.
   */
  prune(options?: PruneOptions): Promise<Pruned>;
}

export function engineVerbs(backend: Backend): EngineVerbs {
  const status = (): Promise<EngineStatus> => engineStatus(backend.home);
  return {
    status,
    open: (options) => openPage(backend, options),
    prune: (options) => prune(backend, options),
    async up({ atLogin } = {}) {
      // The database is opened first, so that an error in it is shown to the user and not only in the worker's log.
      await backend.store();
      await backend.engine();
      if (atLogin !== undefined)
        await (atLogin ? installAtLogin : removeAtLogin)(backend.home, backend.notify);
      return status();
    },
    async down() {
      await stopEngine(backend.home);
      return status();
    },
    async doctor() {
      const { runChecks } = await import('../engine/doctor.ts');
      const { checkSettings } = await import('./check-settings.ts');
      const agents = await (await import('../work/agent/doctor.ts')).listAgentChecks(backend);
      const checks = await runChecks(backend.home, () => checkSettings(backend.home), agents);
      return { ok: checks.every(({ ok }) => ok), checks };
    },
  };
}

/**
 * Runs a worker in this process, for `oncely worker`. The worker logs to stdout, and exits the process when it is
 * stopped.
 */
export async function becomeWorker(backend: Backend): Promise<void> {
  if (!(await outsideService(backend.home))) await backend.engine();
  process.env.ONCELY_HOME = backend.home.root;
  await import(pathToFileURL(builtFile('bin/worker.js')).href);
}

/** Returns an address of the Web UI that holds no lasting secret, for a browser's command line. */
export async function prepareWebUiLink(ui: string, embedded: boolean): Promise<string> {
  return embedded ? fetchSingleUseUrl(ui) : ui;
}

export const installedVersion = (): string => installedBuild().version;
