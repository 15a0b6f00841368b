/** Every signal that oncely sends to another process goes through here, and goes to an identity, never to a number. */
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../contracts/errors.ts';
import { type Identity, identify, isRunning } from './identity.ts';
import { loadLibc } from './libc.ts';

/** `mismatch`: the number belongs to another process now, which got nothing. `denied`: it runs as another user. */
export type SignalOutcome = 'sent' | 'gone' | 'mismatch' | 'denied';

const POLL_MS = 20;

export async function sendSignal(identity: Identity, signal: NodeJS.Signals): Promise<SignalOutcome> {
  const libc = await loadLibc();
  // A pidfd stays with the process that it was opened on, so a check after opening it holds for the signal too.
  // Without one (macOS, a kernel before 5.3, a strict seccomp filter) a moment remains between the two.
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

/** Ends one process: TERM, then KILL after the grace period. Returns whether it was running. */
export async function stopProcess(identity: Identity | undefined, graceMs: number): Promise<boolean> {
  if (!identity || (await sendSignal(identity, 'SIGTERM')) !== 'sent') return false;
  for (const deadline = Date.now() + graceMs; isRunning(identity); await sleep(POLL_MS)) {
    if (Date.now() > deadline) await sendSignal(identity, 'SIGKILL');
  }
  return true;
}
