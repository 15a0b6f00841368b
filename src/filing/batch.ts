/** Files the next pending findings of a run, in source order. Any number of attempts may do so at once. */

import { setImmediate } from 'node:timers/promises';
import { OncelyError, problemOf } from '../contracts/errors.ts';
import { FAULT_TRIES, isFault, lastingFault } from '../contracts/faults.ts';
import type { Action, Outcome } from '../contracts/issue-run.ts';
import { isRunningExecution, saveProgress } from '../store/executions.ts';
import {
  amendFinding,
  countFindings,
  type FindingRecord,
  type Result,
  readDecisions,
  readFindings,
  readPending,
} from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import type { Link, Tracker } from '../trackers/tracker.ts';
import { secretIn } from './advice.ts';
import { settleFinding, withHint } from './audit.ts';
import { withLog } from './audit-log.ts';
import { decided } from './draft.ts';
import { mergeTargets } from './merges.ts';
import { type Filing, perform } from './perform.ts';
import { fingerprintsToLocate, planWrite } from './planned-write.ts';
import { checkOtherTarget, type StoredRun } from './run.ts';

/** A batch ends after this long, so that the workflow can show progress and its history stays short. */
const BATCH_MS = 15_000;
/** On the local tracker this many writes, with their results and audit lines, are one transaction. */
const LOCAL_AT_ONCE = 50;
const PROGRESS_MS = 400;
/** How old a tracker's listing may be when a batch starts. */
const FRESH_MS = 30_000;

class FindingFault extends Error {}

export class BatchFiler {
  readonly #store: Store;
  readonly #run: StoredRun;
  readonly #id: string;
  readonly #open: (target: string) => Promise<Tracker>;
  readonly #trackers = new Map<string, Tracker>();
  /** The findings merged into each finding. */
  readonly #merged = new Map<number, number[]>();
  /** The faults that each finding has met. */
  readonly #faults = new Map<number, Error[]>();

  constructor(store: Store, run: StoredRun, open: (target: string) => Promise<Tracker>) {
    this.#store = store;
    this.#run = run;
    this.#id = run.execution.id;
    this.#open = open;
  }

  /** Returns whether findings are left that it could go on with. Throws NotYet when a tracker asks for time. */
  async fileBatch(signal: AbortSignal): Promise<boolean> {
    const targets = mergeTargets(await readDecisions(this.#store, this.#id));
    for (const [mergedFinding, target] of targets)
      this.#merged.set(target, [...(this.#merged.get(target) ?? []), mergedFinding]);
    const { all, totals } = await countFindings(this.#store, this.#id);
    const began = Date.now();
    let [done, shown] = [all - totals.pending, began];

    return withLog(this.#store, this.#id, async (flush) => {
      for (let after = 0; !signal.aborted && Date.now() - began < BATCH_MS; ) {
        const [next] = await this.#pending(after, 1);
        if (!next) return false;
        let indexes = [next.finding.index];
        if (this.#targetOf(next) === 'local')
          indexes = await this.#pastFaults(() => this.#fileLocally(after));
        else await this.#pastFaults(() => this.#fileAsStored(next.finding.index));
        await flush();
        after = indexes.at(-1) ?? next.finding.index;
        done += indexes.length;
        if (Date.now() - shown >= PROGRESS_MS) {
          shown = Date.now();
          await saveProgress(this.#store, this.#id, `${Math.min(done, all)} of ${all} findings`);
        }
        // SQLite never yields by itself, and heartbeats need the event loop.
        await setImmediate();
      }
      return true;
    });
  }

  /** A finding's fault undoes the transaction around it. `write` is repeated until that finding passes or fails. */
  async #pastFaults<T>(write: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await write();
      } catch (error) {
        if (!(error instanceof FindingFault)) throw error;
        await setImmediate();
      }
    }
  }

  /** Reads it anew, since an earlier try may have stored its plan. */
  async #fileAsStored(index: number): Promise<void> {
    const [record] = await this.#pending(index - 1, 1);
    if (record?.finding.index === index) await this.#file(record);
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
  async #file(record: FindingRecord): Promise<void> {
    // A merged finding is filed with the one that it merges into.
    if (record.decision?.action === 'merge') return;
    const began = performance.now();
    const merged: FindingRecord[] = [];
    for (const index of this.#merged.get(record.finding.index) ?? []) {
      merged.push(...(await readFindings(this.#store, this.#id, { index })));
    }
    let action: Action = record.plan?.action ?? record.decision?.action ?? 'create';
    let outcome: Outcome;
    let result: Result;
    const faults = this.#faults.get(record.finding.index) ?? [];
    try {
      const lasting = faults[FAULT_TRIES - 1];
      if (lasting) throw lastingFault(lasting);
      const filing = await this.#prepare(record, merged, await this.#tracker(this.#targetOf(record)));
      if (!filing) return;
      action = filing.plan.action;
      ({ outcome, result } = await perform(filing));
    } catch (error) {
      if (isFault(error)) {
        this.#faults.set(record.finding.index, [...faults, error]);
        throw new FindingFault();
      }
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
    const took = performance.now() - began;
    const outcomeOfMerged = outcome === 'failed' || outcome === 'exists' ? outcome : 'merged';
    await this.#store.atomically(async () => {
      await settleFinding(this.#store, this.#run, record, outcome, result, took);
      for (const mergedFinding of merged) {
        await settleFinding(
          this.#store,
          this.#run,
          mergedFinding,
          outcomeOfMerged,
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
    merged: FindingRecord[],
    tracker: Tracker,
  ): Promise<Filing | undefined> {
    const { index } = record.finding;
    const group: Filing['group'] = [decided(record), ...merged.map(decided)];
    const plan =
      record.plan ??
      planWrite(group[0], group.slice(1), record.decision, await tracker.locate(fingerprintsToLocate(group)));
    const isNewWrite = !record.plan && plan.action !== 'none' && plan.action !== 'skip';
    if (isNewWrite && this.#run.details.ifSure && record.finding.doubtful) {
      await amendFinding(this.#store, this.#id, index, { outcome: 'held' });
      return undefined;
    }
    if (isNewWrite && tracker.remote) {
      for (const member of record.decision?.allowSecret ? [] : group) {
        const secret = await secretIn(member);
        if (!secret) continue;
        await amendFinding(this.#store, this.#id, index, {
          outcome: 'held',
          advice: { ...record.advice, plan, secret },
        });
        return undefined;
      }
      // From here on the finding is in doubt until it has an outcome, and a later attempt makes the same writes.
      await amendFinding(this.#store, this.#id, index, { plan });
    }
    return { run: this.#run, tracker, plan, group, links: () => this.#links(record) };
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
