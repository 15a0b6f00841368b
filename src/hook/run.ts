/**
 * Implements `oncely hook`, which Claude Code and Codex run at the start of a session, before each prompt, and before
 * each edit.
 */

import { readFileSync, writeSync } from 'node:fs';
import { messageOf } from '../contracts/errors.ts';
import { type Home, homeAt } from '../home/home.ts';
import { sweepPasted } from '../home/pasted.ts';
import { HookNotes } from './notes.ts';
import { stagePastedImages } from './pasted-images.ts';
import { EDIT_TOOLS, type HookAnswer, type HookEvent } from './protocol.ts';
import { quickRead } from './quick-read.ts';

/** The longest that the hook delays a prompt while it waits for the database or for Temporal. */
const TIMEOUT_MS = 3000;

/**
 * Handles one hook event and exits. The status is always 0, because any other would block the user's prompt or show an
 * error.
 */
export async function runHook(): Promise<never> {
  try {
    const answer = await handleEvent(JSON.parse(readFileSync(0, 'utf8')), homeAt());
    if (answer) {
      const text = `${JSON.stringify({ hookSpecificOutput: answer })}\n`;
      await new Promise((done) => process.stdout.on('error', done).write(text, done));
    }
  } catch (error) {
    printError(error);
  }
  process.exit(0);
}

async function handleEvent(event: HookEvent, home: Home): Promise<HookAnswer | undefined> {
  const hookEventName = event.hook_event_name;
  const session = process.env.ONCELY_SESSION || event.session_id;
  if (!session) return undefined;

  if (hookEventName === 'SessionStart') {
    sweepPasted(home);
    HookNotes.sweep(home);
    const additionalContext = `This session's name in oncely is ${JSON.stringify(session)}. oncely's tools take it as "session", and its commands as --session.`;
    return { hookEventName, additionalContext };
  }

  if (hookEventName === 'PreToolUse' && EDIT_TOOLS.includes(event.tool_name ?? '')) {
    const { active, pending } = await withTimeout(quickRead(home, session));
    if (!active && !pending) return undefined;
    const permissionDecisionReason =
      "oncely's plan mode is on, so files may not be changed by any means. Propose plans, and wait for the user to choose one.";
    return { hookEventName, permissionDecision: 'deny', permissionDecisionReason };
  }

  if (hookEventName !== 'UserPromptSubmit') return undefined;
  const notes = new HookNotes(home, session);
  // ONCELY_PHASE is set when oncely itself runs the agent. The prompt then quotes an issue, and image paths in it were
  // not pasted by the user.
  if (!process.env.ONCELY_PHASE) await stagePastedImages(event, home, notes).catch(printError);
  const { news, overdue } = await withTimeout(quickRead(home, session));
  if (!news && !overdue && notes.unreportedSteps().length === 0) return undefined;
  const { takeSteps, formatSteps } = await import('./steps.ts');
  const answered: Parameters<typeof takeSteps>[3] = new Map();
  await withTimeout(takeSteps(home, session, notes, answered)).catch(printError);
  const additionalContext = formatSteps(
    [...answered].flatMap(([id, step]) => (notes.claimStep(id) ? step : [])),
  );
  return additionalContext ? { hookEventName, additionalContext } : undefined;
}

function withTimeout<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error('no answer in time; the next prompt asks again')), TIMEOUT_MS);
    work.then(resolve, reject);
  });
}

function printError(error: unknown): void {
  writeSync(2, `oncely hook: ${messageOf(error)}\n`);
}
