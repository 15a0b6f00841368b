import { pathToFileURL } from 'node:url';
import { installAtLogin, removeAtLogin } from '../engine/at-login.ts';
import { type EngineStatus, engineStatus, stopEngine } from '../engine/control.ts';
import type { Check } from '../engine/doctor.ts';
import { outsideService } from '../engine/service.ts';
import { builtFile, installedBuild } from '../home/installation.ts';
import type { Backend } from './backend.ts';

export interface UpOptions {
  /** True has the system start the engine at each login, and false undoes that. Default: as it is. */
  atLogin?: boolean;
}

export interface EngineVerbs {
  /** Starts server and worker. Every verb that needs them does so by itself. */
  up(options?: UpOptions): Promise<EngineStatus>;
  /** Stops them. Work in flight goes on at the next start. */
  down(): Promise<EngineStatus>;
  /** Starts nothing. */
  status(): Promise<EngineStatus>;
  doctor(): Promise<{ ok: boolean; checks: Check[] }>;
}

export function engineVerbs(backend: Backend): EngineVerbs {
  const status = (): Promise<EngineStatus> => engineStatus(backend.home);
  return {
    status,
    async up({ atLogin } = {}) {
      // A store that cannot be opened is better reported from here than from the worker's log.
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
      const { examine } = await import('../engine/doctor.ts');
      const { checkSettings } = await import('./check-settings.ts');
      const checks = await examine(backend.home, () => checkSettings(backend.home));
      return { ok: checks.every(({ ok }) => ok), checks };
    },
  };
}

/** Turns this process into a worker, which logs to stdout and ends the process when it is told to stop. */
export async function becomeWorker(backend: Backend): Promise<void> {
  if (!(await outsideService(backend.home))) await backend.engine();
  process.env.ONCELY_HOME = backend.home.root;
  await import(pathToFileURL(builtFile('bin/worker.js')).href);
}

export const installedVersion = (): string => installedBuild().version;
