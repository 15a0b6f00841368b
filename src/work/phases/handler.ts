/** What each file in this folder provides for one state of a work. */
import type { Phase } from '../../contracts/work.ts';
import type { Step, Wait } from '../../contracts/work-step.ts';
import type { Store } from '../../store/store.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import type { StepCommand } from '../commands.ts';
import type { Amendment, StoredWork, WorkSettings } from '../record.ts';
import type { Result, StateEvent, StateName, WorkState } from '../state.ts';

/** The work's ID, and the user's options that decide which states it passes through. */
export type Rules = { id: string } & Pick<
  WorkSettings,
  'auto' | 'verify' | 'reviewer' | 'rounds' | 'push' | 'untilMerged' | 'close'
>;

export interface StepContext<Name extends StateName> {
  store: Store;
  work: StoredWork;
  state: WorkState<Name>;
  /** The ID of the command that this step ran. It is empty for a step that runs none. */
  command: string;
  /** The version of the proposal, for the step that has just made one. */
  version?: number;
  openTracker(): Promise<Tracker>;
}

/** The event that ends a step, and the facts that are stored in the same transaction as the next state. */
export type Outcome<Name extends StateName> = Amendment & { event: StateEvent<Name> };

/** `command` and `conclude` run under the worktree's lock. After a crash they run again, so they must be safe to repeat. */
export interface Handler<Name extends StateName> {
  /** Describes the step for the workflow. It has no side effects. */
  step(state: WorkState<Name>, rules: Rules): Step;
  /** Readies the worktree, and gives the program that the step runs. */
  command?(context: StepContext<Name>): Promise<StepCommand>;
  /** Runs once the step's wait is over. Without it, the step is simply done. An OncelyError fails the work. */
  conclude?(context: StepContext<Name>): Promise<Outcome<Name>>;
}

export const done = <Name extends StateName>(result: Result<Name>): StateEvent<Name> => ({
  type: 'done',
  result,
});

export const IN_SLOT: Wait = { for: 'command', slot: true };

/** A step that shows the same words in `oncely list` and on the issue. */
export function running(phase: Phase, wait?: Wait, progress: string = phase): Step {
  return { phase, wait, issueStatus: progress, status: { state: 'running', progress } };
}
