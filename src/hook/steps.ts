/**
 * Fetches the plan notices and reminders that are waiting for an agent session. This is the slow part of the hook,
 * because it needs Temporal.
 */
import type { PlanStep } from '../contracts/plan.ts';
import { fromOutside } from '../contracts/untrusted.ts';
// This slow import is static so that it finishes before the hook starts its timeout. On a busy machine it could use up
// the whole timeout.
import '../engine/temporal-client.ts';
import { Backend } from '../client/backend.ts';
import { plan as planKind } from '../client/plan.ts';
import type { Home } from '../home/home.ts';
import { readStep } from '../plans/read.ts';
import type { HookNotes } from './notes.ts';

/**
 * Requests the session's next plan step, and any earlier steps whose replies were never printed. Replies are put into
 * `answered` as they arrive, because the caller may time out first. Each step's ID is saved before it is sent, so the
 * next prompt can ask with the same ID and get a missed reply.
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
