/** The hook's slow path, which needs the engine. */
import type { PlanStep } from '../contracts/plan.ts';
import { fromOutside } from '../contracts/untrusted.ts';
// Loaded before the hook starts its timeout, which on a busy machine this import alone could use up.
import '../engine/temporal-client.ts';
import { Backend } from '../client/backend.ts';
import { plan as planKind } from '../client/plan.ts';
import type { Home } from '../home/home.ts';
import { readStep } from '../plans/read.ts';
import type { HookNotes } from './notes.ts';

/**
 * Fills `answered` as it goes, since the caller may stop waiting. A step's ID is saved before it is sent, and
 * kept until its answer is printed, so the next prompt asks under the same ID and gets what this one missed.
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

export function narrate(steps: PlanStep[]): string {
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
