/**
 * Runs programs, such as the agent or the tests, for an `oncely work` job. Each program runs in a child workflow. Only
 * a few programs may run at once on a machine, so a job may first have to queue for a permit, called a "slot".
 */
import {
  CancellationScope,
  ChildWorkflowFailure,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  setHandler,
  startChild,
  TerminatedFailure,
} from '@temporalio/workflow';
import type { WorkHostActivities } from '../activities/work.ts';
import { COMMAND } from '../contracts/command.ts';
import { SLOT_IS_FREE } from '../contracts/execution.ts';
import { refusal, report } from './report.ts';

const slotIsFree = defineSignal(SLOT_IS_FREE);

/**
 * A queued job is woken by a signal when a slot becomes free. If no signal comes, the job asks for a slot again after
 * this time.
 */
const ASK_AGAIN = '10 minutes';

/**
 * Runs the program that belongs to the job's step with this number. If the job is cancelled, this waits until all of
 * the program's processes are gone.
 */
export async function runCommand(host: WorkHostActivities, step: number): Promise<void> {
  const scope = CancellationScope.current();
  const { id, child } = await CancellationScope.nonCancellable(async () => {
    const { id, name, ended } = await host.beginCommand(step);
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
}

/**
 * A permit to run a program. Each machine has a fixed number of these slots (the setting `work.atOnce`), which limits
 * how many agents and test commands run at once.
 */
export class Slot {
  readonly #host: WorkHostActivities;
  /** True if the job holds a slot or is in the queue for one, so that `free` has something to give up. */
  #asked: boolean;
  #woken = false;

  constructor(host: WorkHostActivities, asked: boolean) {
    this.#host = host;
    this.#asked = asked;
    setHandler(slotIsFree, () => {
      this.#woken = true;
    });
  }

  async take(): Promise<void> {
    this.#asked = true;
    for (this.#woken = false; !(await this.#host.takeSlot()); this.#woken = false) {
      await report({ state: 'running', progress: 'queued behind other work' });
      await condition(() => this.#woken, ASK_AGAIN);
    }
  }

  async free(): Promise<void> {
    if (!this.#asked) return;
    const queued = await this.#host.freeSlot();
    this.#asked = false;
    await Promise.allSettled(queued.map((id) => getExternalWorkflowHandle(id).signal(slotIsFree)));
  }
}
