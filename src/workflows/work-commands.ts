/**
 * Runs programs, such as the agent or the tests, for an `oncely work` job. Each program runs in a child workflow. Only
 * a few programs may run at once on a machine, so a job may first have to queue for a permit, called a "slot".
 */
import {
  CancellationScope,
  ChildWorkflowFailure,
  type ChildWorkflowHandle,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  setHandler,
  startChild,
  TerminatedFailure,
  type Workflow,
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
 * Runs the programs that belong to the job's step with this number, side by side. If the job is cancelled, this waits
 * until all of their processes are gone.
 */
export async function runCommands(host: WorkHostActivities, step: number): Promise<void> {
  const scope = CancellationScope.current();
  const children = await CancellationScope.nonCancellable(async () => {
    const running = (await host.beginCommands(step)).filter(({ ended }) => !ended);
    const options = { parentClosePolicy: 'REQUEST_CANCEL' } as const;
    return Promise.all(
      running.map(({ id, name }) =>
        startChild(COMMAND.workflow, { ...options, workflowId: id, staticSummary: name }),
      ),
    );
  });
  const results = await Promise.allSettled(children.map((child) => awaitCommand(scope, child)));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

async function awaitCommand(scope: CancellationScope, child: ChildWorkflowHandle<Workflow>): Promise<void> {
  const id = child.workflowId;
  try {
    await Promise.race([scope.cancelRequested, child.result()]);
  } catch (error) {
    if (error instanceof ChildWorkflowFailure && error.cause instanceof TerminatedFailure)
      throw refusal('engine', `The workflow of its step ${id} was terminated.`);
    if (isCancellation(error)) {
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
  #held = false;
  #woken = false;

  constructor(host: WorkHostActivities, asked: boolean) {
    this.#host = host;
    this.#asked = asked;
    setHandler(slotIsFree, () => {
      this.#woken = true;
    });
  }

  async take(): Promise<void> {
    if (this.#held) return;
    this.#asked = true;
    for (this.#woken = false; !(await this.#host.takeSlot()); this.#woken = false) {
      await report({ state: 'running', progress: 'queued behind other work' });
      await condition(() => this.#woken, ASK_AGAIN);
    }
    this.#held = true;
  }

  async free(): Promise<void> {
    if (!this.#asked) return;
    const queued = await this.#host.freeSlot();
    this.#asked = false;
    this.#held = false;
    await Promise.allSettled(queued.map((id) => getExternalWorkflowHandle(id).signal(slotIsFree)));
  }
}
