import {
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
  setHandler,
  startChild,
} from '@temporalio/workflow';
import type { StepName, WorkHostActivities } from '../activities/work.ts';
import { COMMAND } from '../contracts/command.ts';
import { SLOT_IS_FREE } from '../contracts/execution.ts';
import type { Phase } from '../contracts/work.ts';
import { ON_HOST } from './options.ts';
import { waitOutPauses } from './pauses.ts';
import { report } from './report.ts';

const slotIsFree = defineSignal(SLOT_IS_FREE);

/** The phases that run the agent or the verification. */
const NEED_A_SLOT: Phase[] = ['diagnosing', 'planning', 'implementing', 'verifying'];
/** A backstop: the work that frees a slot sends a signal, and failing that the worker's reconciler does. */
const LOOK_AGAIN = '10 minutes';
/** A tracker that is down must not keep a work from ending. */
const LAST_STATUS_MS = 30_000;

/** What every phase of a work needs: its host, a slot, its status on the issue, and commands. */
export class WorkSteps {
  readonly host: WorkHostActivities;
  phase: Phase = 'setting up';
  #holdsSlot = false;
  #woken = false;
  #statuses = 0;

  constructor(queue: string) {
    this.host = proxyActivities({ ...ON_HOST, taskQueue: queue });
    setHandler(slotIsFree, () => {
      this.#woken = true;
    });
  }

  async enter(phase: Phase, detail = ''): Promise<void> {
    this.phase = phase;
    await (NEED_A_SLOT.includes(phase) ? this.#takeSlot() : this.#freeSlot());
    const words = phase === 'choosing' ? 'waiting for a plan to be chosen' : phase + detail;
    const count = ++this.#statuses;
    await waitOutPauses(() => this.host.postStatus(phase, words, count));
    await report({ state: 'running', progress: words });
  }

  async leave(words: string): Promise<void> {
    await this.#freeSlot();
    const count = ++this.#statuses;
    const post = (): Promise<object> => waitOutPauses(() => this.host.postStatus(undefined, words, count));
    await CancellationScope.withTimeout(LAST_STATUS_MS, post).catch(() => {});
  }

  /** Runs a step as a `command`, and gives its ID. A cancel returns only once the command's whole tree is gone. */
  async run(name: StepName, count: number): Promise<string> {
    const scope = CancellationScope.current();
    const { id, child } = await CancellationScope.nonCancellable(async () => {
      const { id, ended } = await this.host.storeStep(name, count);
      const options = { workflowId: id, staticSummary: name, parentClosePolicy: 'REQUEST_CANCEL' as const };
      return { id, child: ended ? undefined : await startChild(COMMAND.workflow, options) };
    });
    try {
      await Promise.race([scope.cancelRequested, child?.result()]);
    } catch (error) {
      if (child && isCancellation(error)) {
        await CancellationScope.nonCancellable(() =>
          Promise.allSettled([getExternalWorkflowHandle(id).cancel(), child.result()]),
        );
      }
      throw error;
    }
    return id;
  }

  async #takeSlot(): Promise<void> {
    while (!this.#holdsSlot) {
      this.#woken = false;
      this.#holdsSlot = await this.host.takeTurn();
      if (this.#holdsSlot) return;
      await report({ state: 'running', progress: 'queued behind other work' });
      await condition(() => this.#woken, LOOK_AGAIN);
    }
  }

  async #freeSlot(): Promise<void> {
    this.#holdsSlot = false;
    const queued = await this.host.giveUpTurn();
    await Promise.allSettled(queued.map((id) => getExternalWorkflowHandle(id).signal(slotIsFree)));
  }
}
