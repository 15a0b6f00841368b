/**
 * Sends signals to other processes. Each target is checked by its start time as well as its PID, so a process that has
 * reused the PID is never hit.
 */
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../contracts/errors.ts';
import { type Identity, identify, isRunning } from './identity.ts';
import { loadLibc } from './libc.ts';

/**
 * `mismatch` means that the PID now belongs to another process, so no signal was sent. `denied` means that the process
 * belongs to another user.
 */
export type SignalOutcome = 'sent' | 'gone' | 'mismatch' | 'denied';

const POLL_MS = 20;

export async function sendSignal(identity: Identity, signal: NodeJS.Signals): Promise<SignalOutcome> {
  const libc = await loadLibc();
  // A pidfd always refers to the process that it was opened on, so the PID cannot be reused between the check and the
  // signal. Without pidfds (macOS, Linux before 5.3, a strict seccomp filter) a tiny race remains.
  const pidfd = libc?.pidfdOpen(identity.pid) ?? -1;
  try {
    if (!isRunning(identity)) return identify(identity.pid) ? 'mismatch' : 'gone';
    if (libc && pidfd >= 0) {
      const result = libc.pidfdSendSignal(pidfd, constants.signals[signal]);
      return result === 0 ? 'sent' : result === -constants.errno.ESRCH ? 'gone' : 'denied';
    }
    process.kill(identity.pid, signal);
    return 'sent';
  } catch (error) {
    if (codeOf(error) === 'ESRCH') return 'gone';
    if (codeOf(error) === 'EPERM') return 'denied';
    throw error;
  } finally {
    if (pidfd >= 0) closeSync(pidfd);
  }
}

/**
 * Stops one process with SIGTERM, and with SIGKILL after the grace period. It returns true if the process was running.
 */
export async function stopProcess(identity: Identity | undefined, graceMs: number): Promise<boolean> {
  if (!identity || (await sendSignal(identity, 'SIGTERM')) !== 'sent') return false;
  for (const deadline = Date.now() + graceMs; isRunning(identity); await sleep(POLL_MS)) {
    if (Date.now() > deadline) await sendSignal(identity, 'SIGKILL');
  }
  return true;
}
