/** An issue run as the store holds it. */

import { OncelyError } from '../contracts/errors.ts';
import type { StagedFile } from '../contracts/issue.ts';
import type { Decision, Preview } from '../contracts/issue-run.ts';
import { plural } from '../contracts/text.ts';
import { addExecution, readExecution, type StoredExecution, saveDetails } from '../store/executions.ts';
import {
  addFindings,
  amendFinding,
  type FindingRecord,
  type FingerprintedFinding,
  readDecisions,
} from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import type { Project } from '../trackers/local/project.ts';
import type { Tracker } from '../trackers/tracker.ts';
import type { Intake } from './intake/read-sources.ts';
import type { FilingSettings } from './intake/request.ts';
import { type Life, setOf } from './life/rules.ts';

export interface RunRequest
  extends Omit<Preview, 'findings' | 'doubts'>,
    FilingSettings,
    Partial<Pick<Intake, 'doubts' | 'copies' | 'settings' | 'incomplete' | 'unchecked' | 'coverage'>> {
  sources: StagedFile[];
  /** Changes with each correction in the review. */
  revision?: string;
  /** Set on the tracker `local`, which all projects share. */
  project?: Project;
  /** The ID of the run that this one takes back. */
  undoes?: string;
}

export interface RunDetails {
  approved: boolean;
  /** Only what is sure is approved. The rest waits until a person has seen the doubts. */
  ifSure?: boolean;
  /** It would close most of a large set, which waits for a person. */
  massClosing?: boolean;
  /** Why a source does not look like its set. Every write then waits for a person. */
  strangeSource?: string;
  /** A person has approved it. */
  reviewed?: boolean;
  /** A person has rejected what was not filed yet. */
  rejected?: boolean;
  /** What the tracker had to say about the run as a whole. */
  notes: string[];
  /** Targets that decisions name, and that passed their check. */
  checked?: string[];
}

export type StoredRun = StoredExecution<RunRequest, RunDetails>;

export interface NewRun {
  id: string;
  requestDigest: string;
  request: RunRequest;
  findings: FingerprintedFinding[];
  decisions?: Decision[];
  /** Default: what the findings are. */
  summary?: string;
  approved: boolean;
  ifSure?: boolean;
}

export function readRun(store: Store, id: string): Promise<StoredRun> {
  return readExecution(store, id);
}

/** Returns false if this very run is stored already. */
export function addRun(
  store: Store,
  { id, requestDigest, request, findings, decisions = [], summary, approved, ifSure }: NewRun,
): Promise<boolean> {
  const what =
    findings.length === 1
      ? findings[0]?.title
      : `${plural(findings.length, 'finding')} from ${request.sources.map(({ name }) => name).join(', ')}`;
  const details: RunDetails = { approved, ifSure, notes: [] };
  return store.atomically(async () => {
    const added = await addExecution(store, {
      id,
      requestDigest,
      request,
      kind: 'issueRun',
      summary: `${summary ?? what} → ${request.target}`,
      input: {},
      status: { state: 'running', progress: 'starting', details },
    });
    if (!added) return false;
    await addFindings(store, id, findings);
    for (const decision of decisions) await amendFinding(store, id, decision.finding, { decision });
    return true;
  });
}

/** Whether a write for this entry waits for a person, although the run as a whole was approved by a flag. */
export function awaitsReview({ details }: StoredRun, { finding, advice, decision }: FindingRecord): boolean {
  if (details.reviewed) return false;
  if (details.strangeSource) return true;
  if (finding.change)
    return (
      Boolean(details.massClosing || advice?.rewordedAs || advice?.unclaimed) &&
      advice?.plan?.action === 'close'
    );
  const isUnanswered = advice?.duplicateOf && !decision;
  return Boolean(
    (details.ifSure && finding.doubtful) || (isUnanswered && (details.ifSure || advice.rewords)),
  );
}

/** A set lives on the run's own target. */
export function lifeOf(
  { settings, target: own }: Pick<RunRequest, 'settings' | 'target'>,
  target: string,
): Life {
  const { key, sync } = settings ?? {};
  return { keyed: key !== undefined, set: sync !== undefined && target === own ? setOf(sync) : undefined };
}

export async function addNotes(store: Store, id: string, notes: string[]): Promise<void> {
  if (notes.length === 0) return;
  await store.atomically(async () => {
    const { details } = await readRun(store, id);
    await saveDetails(store, id, { ...details, notes: [...new Set([...details.notes, ...notes])] });
  });
}

/** Checks a target that a decision names, once in a run. The run's own was checked at its start. */
export async function checkOtherTarget(store: Store, run: StoredRun, tracker: Tracker): Promise<void> {
  const { id } = run.execution;
  if (tracker.target === run.request.target || run.details.checked?.includes(tracker.target)) return;
  await addNotes(store, id, await tracker.check());
  await store.atomically(async () => {
    const { details } = await readRun(store, id);
    await saveDetails(store, id, { ...details, checked: [...(details.checked ?? []), tracker.target] });
  });
}

/** Cleans up each hosted tracker that the run wrote to, and notes what that did. */
export async function closeTwinsOf(
  store: Store,
  run: StoredRun,
  open: (target: string) => Promise<Tracker>,
): Promise<void> {
  const { id } = run.execution;
  const others = (await readDecisions(store, id)).flatMap(({ to }) => to ?? []);
  for (const target of new Set([run.request.target, ...others])) {
    try {
      await addNotes(store, id, await (await open(target)).closeTwins());
    } catch (error) {
      // The findings are filed, and the next run on this target looks again.
      if (!(error instanceof OncelyError)) throw error;
      await addNotes(store, id, [`Could not look for duplicates on ${target}: ${error.message}`]);
    }
  }
}
