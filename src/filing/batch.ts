/** Files the next pending findings of a run, in source order. Any number of attempts may do so at once. */

import { setImmediate as breathe } from 'node:timers/promises';
import { OncelyError, problemOf } from '../contracts/errors.ts';
import type { Action, Outcome } from '../contracts/issue-run.ts';
import { withLog } from '../store/audit-log.ts';
import { isRunningExecution, saveProgress } from '../store/executions.ts';
import {
  amendFinding,
  countFindings,
  type FindingRecord,
  forgetPlan,
  type Result,
  readDecisions,
  readFindings,
  readPending,
} from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import type { Link, Tracker, Turn } from '../trackers/tracker.ts';
import { secretIn } from './advice.ts';
import { settleFinding, withHint } from './audit.ts';
import { decided } from './draft.ts';
import { mergeHosts } from './merges.ts';
import { type Filing, perform } from './perform.ts';
import { marksToLocate, planFor } from './planned-write.ts';
import { type Leg, Relay } from './relay.ts';
import { checkOtherTarget, type Run } from './run.ts';

/** A batch ends after this long, so that the workflow can show progress and its history stays short. */
const BATCH_MS = 15_000;
/** On the local tracker this many writes, with their results and audit lines, are one transaction. */
const LOCAL_AT_ONCE = 50;
const PROGRESS_MS = 400;
/** How old a tracker's listing may be when a batch starts. */
const FRESH_MS = 30_000;

export class Dispatch {
  readonly #store: Store;
  readonly #run: Run;
  readonly #id: string;
  readonly #open: (target: string) => Promise<Tracker>;
  readonly #trackers = new Map<string, Tracker>();
  /** The findings merged into each finding. */
  readonly #guests = new Map<number, number[]>();

  constructor(store: Store, run: Run, open: (target: string) => Promise<Tracker>) {
    this.#store = store;
    this.#run = run;
    this.#id = run.execution.id;
    this.#open = open;
  }

  /** Returns whether findings are left that it could go on with. Throws NotYet when a tracker asks for time. */
  async fileBatch(signal: AbortSignal): Promise<boolean> {
    const hosts = mergeHosts(await readDecisions(this.#store, this.#id));
    for (const [guest, host] of hosts) this.#guests.set(host, [...(this.#guests.get(host) ?? []), guest]);
    const { all, totals } = await countFindings(this.#store, this.#id);
    const began = Date.now();
    let [done, shown] = [all - totals.pending, began];

    return withLog(this.#store, this.#id, async (flush) => {
      const relay = new Relay();
      const progress = (): Promise<void> =>
        saveProgress(this.#store, this.#id, `${Math.min(done, all)} of ${all} findings`);
      const logged = async (count: number): Promise<void> => {
        await flush();
        done += count;
        if (Date.now() - shown < PROGRESS_MS) return;
        shown = Date.now();
        await this.#store.unsynced(progress);
      };
      const marks = new Set<string>();
      try {
        for (let after = 0; !signal.aborted && Date.now() - began < BATCH_MS; ) {
          const [next] = await this.#pending(after, 1);
          if (!next) return false;
          after = next.finding.index;
          const local = this.#targetOf(next) === 'local';
          const own = marksToLocate([next.finding]);
          // Its plan may depend on what an earlier finding writes.
          if (local || next.decision || own.some((mark) => marks.has(mark))) await relay.drain();
          if (local) {
            const indexes = await this.#fileLocally(after - 1);
            after = indexes.at(-1) ?? after;
            await logged(indexes.length);
          } else {
            for (const mark of own) marks.add(mark);
            await relay.run(async (leg) => {
              await this.#file(next, leg);
              await leg.earlier;
              await logged(1);
            });
          }
          // SQLite never yields by itself, and heartbeats need the event loop.
          await breathe();
        }
        return true;
      } finally {
        // This write takes the outcomes to the disk, before Temporal hears of them.
        await relay.drain().finally(progress);
      }
    });
  }

  /** None if the run has ended behind this attempt's back. */
  async #pending(after: number, limit: number): Promise<FindingRecord[]> {
    return (await isRunningExecution(this.#store, this.#id))
      ? readPending(this.#store, this.#id, after, limit)
      : [];
  }

  /** Returns the indexes that it dealt with. */
  #fileLocally(after: number): Promise<number[]> {
    return this.#store.atomically(async () => {
      const indexes: number[] = [];
      for (const record of await this.#pending(after, LOCAL_AT_ONCE)) {
        // A transaction must not wait on the network.
        if (this.#targetOf(record) !== 'local') break;
        await this.#file(record);
        indexes.push(record.finding.index);
      }
      return indexes;
    });
  }

  /** A failure is the finding's own, and stops no other. */
  async #file(record: FindingRecord, leg?: Leg): Promise<void> {
    // A merged finding is filed with the one that it merges into.
    if (record.decision?.action === 'merge') return;
    const began = performance.now();
    const guests: FindingRecord[] = [];
    for (const index of this.#guests.get(record.finding.index) ?? []) {
      guests.push(...(await readFindings(this.#store, this.#id, { index })));
    }
    let action: Action = record.plan?.action ?? record.decision?.action ?? 'create';
    let outcome: Outcome;
    let result: Result;
    try {
      const filing = await this.#prepare(record, guests, await this.#tracker(this.#targetOf(record)));
      if (!filing) return;
      action = filing.plan.action;
      ({ outcome, result } = await perform({
        ...filing,
        turn: leg && (await this.#turnOf(record, filing, leg)),
      }));
    } catch (error) {
      if (!(error instanceof OncelyError)) throw error;
      outcome = 'failed';
      result = {
        action,
        issue: null,
        warnings: [],
        refused: [],
        error: withHint(problemOf(error), this.#id),
      };
    }
    await leg?.earlier;
    const took = performance.now() - began;
    const ofGuests = outcome === 'failed' || outcome === 'exists' ? outcome : 'merged';
    // If a power cut takes the outcome, the finding is done again: its claims stand, and its line is cut from the log.
    await this.#store.unsynced(async () => {
      await settleFinding(this.#store, this.#run, record, outcome, result, took);
      for (const guest of guests) {
        await settleFinding(
          this.#store,
          this.#run,
          guest,
          ofGuests,
          { ...result, action: 'merge', warnings: [] },
          took,
        );
      }
    });
  }

  #targetOf({ decision }: FindingRecord): string {
    return decision?.to ?? this.#run.request.target;
  }

  /** Gives nothing for a finding that it holds for a decision. */
  async #prepare(
    record: FindingRecord,
    guests: FindingRecord[],
    tracker: Tracker,
  ): Promise<Filing | undefined> {
    const { index } = record.finding;
    const group: Filing['group'] = [decided(record), ...guests.map(decided)];
    const plan =
      record.plan ??
      planFor(group[0], group.slice(1), record.decision, await tracker.locate(marksToLocate(group)));
    if (tracker.remote && !record.plan && plan.action !== 'none' && plan.action !== 'skip') {
      for (const member of record.decision?.allowSecret ? [] : group) {
        const secret = await secretIn(member);
        if (!secret) continue;
        await amendFinding(this.#store, this.#id, index, {
          outcome: 'held',
          advice: { ...record.advice, plan, secret },
        });
        return undefined;
      }
    }
    return { run: this.#run, tracker, plan, group, links: () => this.#links(record) };
  }

  /** Saves the plan before its first write. Only a plain new issue may overlap with the findings before it. */
  async #turnOf(record: FindingRecord, { plan, group }: Filing, leg: Leg): Promise<Turn | undefined> {
    const { index, attachments, closed } = record.finding;
    const { parent, blockedBy, bundle } = this.#run.request;
    // The write's claim follows, and takes the plan to the disk.
    const save = async (): Promise<void> =>
      void (await this.#store.unsynced(() => amendFinding(this.#store, this.#id, index, { plan })));
    // A finding with a plan and no outcome counts as in doubt, and one whose turn never came is not.
    const wait = (): Promise<void> =>
      leg.turn.wait().catch(async (error: unknown) => {
        if (!record.plan) await forgetPlan(this.#store, this.#id, index);
        throw error;
      });
    const more = group.length > 1 || attachments.length > 0 || closed || parent || blockedBy || bundle;
    if (plan.action === 'create' && !more) return { ...leg.turn, prepare: save, wait };
    await leg.earlier;
    if (plan.action !== 'none' && plan.action !== 'skip') await save();
    return undefined;
  }

  /** Issue numbers belong to the run's own target, so a finding that is sent elsewhere gets no links. */
  async #links({ finding, decision }: FindingRecord): Promise<[Link, number][]> {
    const { target, parent, blockedBy = [], bundle } = this.#run.request;
    if ((decision?.to ?? target) !== target) return [];
    const issueOf = async (index: number): Promise<number | undefined> => {
      const [other] = await readFindings(this.#store, this.#id, { index });
      const own = (other?.decision?.to ?? target) === target && other?.outcome !== 'merged';
      return own ? other?.result?.issue?.number : undefined;
    };
    const child = bundle !== undefined && finding.index > 1;
    const above = child ? await issueOf(1) : parent;
    let before: number | undefined;
    for (let index = finding.index - 1; bundle === 'ordered' && index > 1 && !before; index--)
      before = await issueOf(index);
    const blockers = child ? (before ? [before] : []) : blockedBy;
    return [
      ...(above ? [['parent', above] as [Link, number]] : []),
      ...blockers.map((number): [Link, number] => ['blockedBy', number]),
    ];
  }

  async #tracker(target: string): Promise<Tracker> {
    let tracker = this.#trackers.get(target);
    if (!tracker) {
      tracker = await this.#open(target);
      await checkOtherTarget(this.#store, this.#run, tracker);
      await tracker.refresh(FRESH_MS);
      this.#trackers.set(target, tracker);
    }
    return tracker;
  }
}
