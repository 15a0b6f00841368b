import {
  CancellationScope,
  ChildWorkflowFailure,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
  setHandler,
  startChild,
  TerminatedFailure,
} from '@temporalio/workflow';
import type { StepName, WorkHostActivities } from '../activities/work.ts';
import { COMMAND } from '../contracts/command.ts';
import { SLOT_IS_FREE } from '../contracts/execution.ts';
import { ON_HOST } from './options.ts';
import { refusal, report } from './report.ts';

const slotIsFree = defineSignal(SLOT_IS_FREE);

/** A backstop: the work that frees a slot sends a signal, and failing that the worker's reconciler does. */
const LOOK_AGAIN = '10 minutes';

/** The machine that has a work's worktree: its activities, its slots and its commands. */
export class WorkHost {
  readonly host: WorkHostActivities;
  holdsSlot = false;
  #woken = false;

  constructor(queue: string) {
    this.host = proxyActivities({ ...ON_HOST, taskQueue: queue });
    setHandler(slotIsFree, () => {
      this.#woken = true;
    });
  }

  /** Runs a step as a `command`, and gives its ID. A cancel returns only once the command's whole tree is gone. */
  async runCommand(name: StepName, count: number): Promise<string> {
    const scope = CancellationScope.current();
    const { id, child } = await CancellationScope.nonCancellable(async () => {
      const { id, ended } = await this.host.storeStep(name, count);
      const options = { workflowId: id, staticSummary: name, parentClosePolicy: 'REQUEST_CANCEL' as const };
      return { id, child: ended ? undefined : await startChild(COMMAND.workflow, options) };
    });
    try {
      await Promise.race([scope.cancelRequested, child?.result()]);
    } catch (error) {
      if (error instanceof ChildWorkflowFailure && error.cause instanceof TerminatedFailure)
        throw refusal('engine', `The workflow of its step ${id} was terminated.`);
      if (child && isCancellation(error)) {
        await CancellationScope.nonCancellable(() =>
          Promise.allSettled([getExternalWorkflowHandle(id).cancel(), child.result()]),
        );
      }
      throw error;
    }
    return id;
  }

  async takeSlot(): Promise<void> {
    while (!this.holdsSlot) {
      this.#woken = false;
      this.holdsSlot = await this.host.takeTurn();
      if (this.holdsSlot) return;
      await report({ state: 'running', progress: 'queued behind other work' });
      await condition(() => this.#woken, LOOK_AGAIN);
    }
  }

  async freeSlot(): Promise<void> {
    this.holdsSlot = false;
    const queued = await this.host.giveUpTurn();
    await Promise.allSettled(queued.map((id) => getExternalWorkflowHandle(id).signal(slotIsFree)));
  }
}
