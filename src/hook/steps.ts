/**
 * Fetches the messages that are waiting for a coding agent's session: notices about plan mode, and reminders. One such
 * request is called a "step". This is the slow part of `oncely hook`, because it needs Temporal.
 */
import type { PlanStep } from '../contracts/plan.ts';
import { fromOutside } from '../contracts/untrusted.ts';
// This import is slow, and on a busy machine it could use up the hook's whole timeout. A static import avoids that,
// because it finishes before the timeout starts.
import '../engine/temporal-client.ts';
import { Backend } from '../client/backend.ts';
import { plan as planKind } from '../client/plan.ts';
import type { Home } from '../home/home.ts';
import { readStep } from '../plans/read.ts';
import type { HookNotes } from './notes.ts';

/**
 * Fetches the replies that the hook missed at earlier prompts, and then any new messages. Each reply is added to the
 * argument `answered` as it arrives, because the caller may time out before this returns. Each step's ID is saved
 * before the request is sent, so that a missed reply can be fetched later.
 */
export async function takeSteps(
  home: Home,
  name: string,
  notes: HookNotes,
  answered: Map<string, PlanStep>,
): Promise<void> {
  const backend = new Backend({ home: home.root });
  const plan = planKind.verbs(backend).plan(name);
  for (const id of notes.unreportedSteps())
    answered.set(id, (await readStep(await backend.store(), name, id)) ?? (await plan.step(id)));
  await backend.engine();
  if (!(await plan.glance()).news) return;
  const id = notes.addStep();
  answered.set(id, await plan.step(id));
}

export function formatSteps(steps: PlanStep[]): string {
  return steps
    .flatMap(({ notice, reminders }) => [
      ...(notice ? [`oncely: ${notice}`] : []),
      ...reminders.map(
        ({ kind, dueAt, text, untrusted }) =>
          `oncely ${kind}, due ${dueAt}: ${untrusted ? fromOutside(text) : text}`,
      ),
    ])
    .join('\n\n');
}
