/** One look of a watch: it reads what has changed, stops and starts works, and says when to look again. It may be repeated. */
import { OncelyError } from '../contracts/errors.ts';
import type { Status } from '../contracts/execution.ts';
import { readSecrets } from '../home/secrets.ts';
import { NotYet } from '../store/once.ts';
import type { Store } from '../store/store.ts';
import { openTracker } from '../trackers/open.ts';
import type { Engine } from './context.ts';
import { backoffMs, retryTimeOf } from './limits.ts';
import { pauseAndTell } from './notices.ts';
import { isUnread, queueOf, workIdOf } from './queue.ts';
import { amendWatch, type StoredWatch, type WatchDetails } from './record.ts';
import { situationOf } from './situation.ts';
import { retryInterrupted, startReady } from './start.ts';
import { statusOf } from './status.ts';
import { callOffUnwanted, cancelCalledOff } from './stop.ts';
import { emptySurvey, notesOf, ownPullRequests, type Survey, updateSurvey } from './survey.ts';
import { refreshed } from './taken-works.ts';
import { tidy } from './tidy.ts';

export interface Looked {
  status: Status;
  /** The store has another status. */
  isNews: boolean;
  /** Until the next look. */
  restMs: number;
  /** A work runs, and its end calls for a look at once. */
  busy: boolean;
}

/** After a look that failed, however soon the tracker would take another. */
const SHORTEST_PAUSE_MS = 1000;
/** A long backlog is read over several looks, so that its first works need not wait for the rest. */
const READING_MS = 10_000;

export async function look(store: Store, engine: Engine, id: string): Promise<Looked> {
  const notes = notesOf(store, id);
  const survey = (await notes.read<Survey>('survey')) ?? emptySurvey();
  const known = JSON.stringify(survey);
  const before = await amendWatch(store, id, async ({ details }) => ({
    works: await refreshed(store, details.works),
  }));

  let { trouble } = before.details;
  try {
    if ((trouble?.until ?? 0) <= Date.now()) {
      await followTracker(store, engine, before, survey);
      trouble = undefined;
    }
  } catch (error) {
    trouble = troubleOf(error, trouble?.refusals ?? 0);
  } finally {
    if (JSON.stringify(survey) !== known) await notes.write('survey', survey);
  }

  await amendWatch(store, id, async ({ request, details }) => {
    const wanted = new Set(survey.issues.map((issue) => workIdOf(issue, request)));
    const failedStarts = Object.fromEntries(
      Object.entries(details.failedStarts).filter(([work]) => trouble || wanted.has(work)),
    );
    const works = await refreshed(store, details.works);
    const queue = queueOf(survey.issues, await situationOf(store, request, { ...details, works }, survey));
    return { works, queue, failedStarts, trouble, begun: true };
  });
  const now = Date.now();
  const watch = await pauseAndTell(store, engine, id, now);
  await cancelCalledOff(engine, watch.details.works);

  const { execution, details } = watch;
  const status = statusOf(watch, now);
  return {
    status,
    isNews: status.state !== execution.state || status.progress !== execution.progress,
    restMs: !trouble && survey.issues.some(isUnread) ? 1 : restOf(watch, now),
    busy: details.works.some(({ state }) => state === 'running'),
  };
}

async function followTracker(
  store: Store,
  engine: Engine,
  { execution: { id }, request }: StoredWatch,
  survey: Survey,
): Promise<void> {
  const secrets = await readSecrets(store.home, id);
  const tracker = await openTracker(store, request.target, secrets);
  const context = { store, engine, id, request, secrets, tracker, survey };
  await updateSurvey(survey, tracker, request, READING_MS);
  await notesOf(store, id).write('lookedAt', Date.now());
  await amendWatch(store, id, () => ({ trouble: undefined, openPullRequests: ownPullRequests(survey) }));
  // An old issue or pull request that cannot be read must not keep new works from starting.
  const errors: unknown[] = [];
  for (const step of [callOffUnwanted, tidy, retryInterrupted, startReady])
    await step(context).catch((error: unknown) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

/** Throws what is not the tracker's doing, and Temporal then repeats the look. */
function troubleOf(error: unknown, refusals: number): WatchDetails['trouble'] {
  const now = Date.now();
  if (error instanceof NotYet)
    return { message: error.message, until: Math.max(error.until, now + SHORTEST_PAUSE_MS), refusals };
  if (!(error instanceof OncelyError)) throw error;
  // A bad certificate may be a hotel's network, which passes.
  return {
    message: error.message,
    until: now + backoffMs(refusals),
    refusals: refusals + Number(error.code !== 'unreachable'),
  };
}

function restOf({ request, details }: StoredWatch, now: number): number {
  const { works, queue, trouble, digest } = details;
  const times = [
    trouble?.until ?? now + request.everyMs,
    digest?.nextAt,
    ...works.map(retryTimeOf),
    ...queue.map(({ retryAt }) => (retryAt ? Date.parse(retryAt) : undefined)),
  ];
  return Math.min(
    request.everyMs,
    ...times.flatMap((time) => (time !== undefined && time > now ? time - now : [])),
  );
}
