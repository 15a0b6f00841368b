import { proxyLocalActivities, sleep, startChild } from '@temporalio/workflow';
import type { StepName, WorkActivities, WorkSetup } from '../activities/work.ts';
import type { Status } from '../contracts/execution.ts';
import { REMINDER } from '../contracts/reminder.ts';
import type { Phase } from '../contracts/work.ts';
import { LOCAL } from './options.ts';
import { report } from './report.ts';
import { WorkHost } from './work-host.ts';
import { WorkPosts } from './work-posts.ts';

const { notePhase, storeNotice } = proxyLocalActivities<WorkActivities>(LOCAL);

const PHASES: Record<StepName, Phase> = {
  setup: 'setting up',
  diagnose: 'diagnosing',
  plan: 'planning',
  implement: 'implementing',
  verify: 'verifying',
  review: 'reviewing',
  push: 'finishing',
};

/** What every phase of a work needs: its status, its programs, and a way to tell people. */
export class WorkSteps extends WorkHost {
  readonly posts = new WorkPosts(this.host);
  phase: Phase = 'setting up';
  readonly #next: Record<StepName, number>;

  constructor({ queue, next }: WorkSetup) {
    super(queue);
    this.#next = { ...next };
  }

  /** For a phase that runs no program, and so holds no slot. */
  async enter(phase: Phase): Promise<void> {
    if (this.holdsSlot) await this.freeSlot();
    await this.#show(phase);
  }

  /** Runs a step in its phase, and gives its command's ID. */
  async run(name: StepName): Promise<string> {
    if (name !== 'push') await this.takeSlot();
    await this.#show(PHASES[name]);
    return this.runCommand(name, this.#next[name]++);
  }

  /** As `run`, for an agent. One that was silent or at a usage limit is run again, at no cost in rounds. */
  async ask(name: StepName): Promise<string> {
    for (const setbacks = { silent: 0, limit: 0 }; ; ) {
      const command = await this.run(name);
      const setback = await this.host.checkAgent(command, setbacks);
      if (!setback) return command;
      setbacks[setback.kind]++;
      if (setback.kind === 'silent') continue;
      await this.freeSlot();
      this.posts.status(setback.reason);
      await report({ state: 'scheduled', progress: setback.reason });
      await sleep(setback.ms, { summary: setback.reason });
    }
  }

  /** Tells the inbox and the work's channels, once for each state and `count`. */
  async notify(status: Status, count?: number): Promise<void> {
    const workflowId = await storeNotice(status, count);
    if (!workflowId) return;
    const options = { parentClosePolicy: 'ABANDON', workflowIdReusePolicy: 'REJECT_DUPLICATE' } as const;
    // The reconciler may have started it, and otherwise will.
    await startChild(REMINDER.workflow, { workflowId, args: [{}], ...options }).catch(() => {});
  }

  async #show(phase: Phase): Promise<void> {
    this.phase = phase;
    const progress = await notePhase(phase);
    this.posts.status(progress);
    await report({ state: 'running', progress });
  }
}
