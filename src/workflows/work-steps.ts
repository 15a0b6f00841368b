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
import type { Phase } from '../contracts/work.ts';
import { ON_HOST } from './options.ts';
import { patiently } from './pauses.ts';
import { report } from './report.ts';

const turnIsFree = defineSignal('turnIsFree');

/** The phases that run the agent or the verification. */
const NEED_A_TURN: Phase[] = ['diagnosing', 'planning', 'implementing', 'verifying'];
/** A work that was terminated from outside wakes nobody. */
const LOOK_AGAIN = '10 minutes';
/** A tracker that is down must not keep a work from ending. */
const LAST_STATUS_MS = 30_000;

/** What every phase of a work needs: its host, a turn, its status on the issue, and commands. */
export class Workbench {
  readonly host: WorkHostActivities;
  phase: Phase = 'setting up';
  #holdsTurn = false;
  #woken = false;
  #statuses = 0;

  constructor(queue: string) {
    this.host = proxyActivities({ ...ON_HOST, taskQueue: queue });
    setHandler(turnIsFree, () => {
      this.#woken = true;
    });
  }

  async enter(phase: Phase, detail = ''): Promise<void> {
    this.phase = phase;
    await (NEED_A_TURN.includes(phase) ? this.#takeTurn() : this.#giveUpTurn());
    const words = phase === 'choosing' ? 'waiting for a plan to be chosen' : phase + detail;
    const count = ++this.#statuses;
    await patiently(() => this.host.postStatus(phase, words, count));
    await report({ state: 'running', progress: words });
  }

  async leave(words: string): Promise<void> {
    await this.#giveUpTurn();
    const count = ++this.#statuses;
    const post = (): Promise<object> => patiently(() => this.host.postStatus(undefined, words, count));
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

  async #takeTurn(): Promise<void> {
    while (!this.#holdsTurn) {
      this.#woken = false;
      this.#holdsTurn = await this.host.takeTurn();
      if (this.#holdsTurn) return;
      await report({ state: 'running', progress: 'queued behind other work' });
      await condition(() => this.#woken, LOOK_AGAIN);
    }
  }

  async #giveUpTurn(): Promise<void> {
    this.#holdsTurn = false;
    const queued = await this.host.giveUpTurn();
    await Promise.allSettled(queued.map((id) => getExternalWorkflowHandle(id).signal(turnIsFree)));
  }
}
