/** Identifies one process uniquely, even after it has exited. A PID alone does not, because the system reuses PIDs. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { readProcess } from './process-table.ts';

export interface Identity {
  /** The machine's ID. On Linux it includes the PID namespace, because containers share the host's boot ID. */
  host: string;
  /** The ID of the system's boot. Start times count from the boot, so they can repeat after a reboot. */
  boot: string;
  pid: number;
  start: string;
}

type System = Pick<Identity, 'host' | 'boot'>;

let system: System | undefined;

export function thisSystem(): System {
  const read = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8').trim() : '');
  const sysctl = (name: string): string =>
    execFileSync('/usr/sbin/sysctl', ['-n', name], { encoding: 'utf8' }).trim();
  // The host name is only a fallback, because a laptop's host name can change with its network.
  system ??=
    process.platform === 'linux'
      ? {
          host: `${read('/etc/machine-id') || hostname()}/${readlinkSync('/proc/self/ns/pid')}`,
          boot: read('/proc/sys/kernel/random/boot_id'),
        }
      : { host: sysctl('kern.uuid'), boot: sysctl('kern.bootsessionuuid') };
  return system;
}

/** Returns the identity of the process that has this PID now, or undefined if there is none or it is a zombie. */
export function identify(pid: number): Identity | undefined {
  const row = readProcess(pid);
  return row && !row.zombie ? { ...thisSystem(), pid, start: row.start } : undefined;
}

export function isRunning(identity: Identity | undefined): boolean {
  const now = identity && identify(identity.pid);
  return (
    now !== undefined &&
    now.host === identity?.host &&
    now.boot === identity.boot &&
    now.start === identity.start
  );
}

export function ownIdentity(): Identity {
  const identity = identify(process.pid);
  if (!identity) throw new Error('Cannot read this process from the process table.');
  return identity;
}
