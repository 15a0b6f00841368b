/** Starts the works that the queue and the limits allow, and retries those that were interrupted. */
import { codeHostOf } from '../code-hosts/open.ts';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { redact } from '../home/log.ts';
import { findExecution, reopenExecution } from '../store/executions.ts';
import { NotYet } from '../store/once.ts';
import { FOOTER_START } from '../trackers/text/body.ts';
import type { Draft } from '../trackers/tracker.ts';
import { draftWork, prepareRetry, storeWork } from '../work/admit.ts';
import { briefOf } from '../work/agent/brief.ts';
import { amendWork, readWork } from '../work/record.ts';
import type { LookContext } from './context.ts';
import { failedAgain, holdOf, retryTimeOf, whyPause } from './limits.ts';
import { claimKeyOf, inOrder, isUnread, placeOf, workIdOf } from './queue.ts';
import { amendWatch, readWatch, type StoredWatch, type TakenWork } from './record.ts';
import { situationOf } from './situation.ts';
import { type Candidate, readBackground } from './survey.ts';
import { refreshed, takenOf } from './taken-works.ts';

/** A worker that was frozen may wake up long after its look, so this is asked again in the transaction that starts a work. */
function hasRoom({ execution, request, details }: StoredWatch, retry = false): boolean {
  const isOver = hasEnded(execution.state) || details.closing;
  return !isOver && !holdOf(request, details, Date.now(), retry) && !whyPause(request, details);
}

export async function startReady(context: LookContext): Promise<void> {
  const { store, id, request, survey } = context;
  let watch = await readWatch(store, id);
  if (!hasRoom(watch)) return;
  const situation = await situationOf(store, request, watch.details, survey);
  for (const issue of inOrder(survey.issues)) {
    const place = placeOf(issue, situation);
    // No issue may pass one that has yet to be read.
    if (!hasRoom(watch) || (place && isUnread(issue))) return;
    if (place?.reason !== 'ready') continue;
    const work = workIdOf(issue, request);
    await takeUp(context, issue).catch(async (error: unknown) => {
      const message = redact(messageOf(error));
      const until = error instanceof NotYet ? error.until : undefined;
      await amendWatch(store, id, ({ details: { failedStarts } }) => ({
        failedStarts: {
          ...failedStarts,
          [work]: failedAgain(failedStarts[work], message, Date.now(), until),
        },
      }));
      if (error instanceof NotYet) throw error;
    });
    watch = await amendWatch(store, id, async ({ details }) => ({
      works: await refreshed(store, details.works),
    }));
  }
}

/** Reads the issue again, and starts its work if it is still ready. */
async function takeUp(context: LookContext, issue: Candidate): Promise<void> {
  const { store, engine, id, request, secrets, tracker, survey } = context;
  const { number } = issue;
  const { label, target } = request;
  const readAgain = (): Promise<void> => readBackground(tracker.backlog, issue, request);
  // The text before its history: the agent then gets no word that the check of the history has not covered.
  const thread = await tracker.get(number);
  const isLabelled =
    label === undefined || thread.labels.some((name) => name.toLowerCase() === label.toLowerCase());
  if (thread.state === 'closed' || !isLabelled) {
    survey.issues = survey.issues.filter((other) => other !== issue);
    return;
  }
  await readAgain();
  const { details } = await readWatch(store, id);
  if (placeOf(issue, await situationOf(store, request, details, survey))?.reason !== 'ready') return;

  const work = workIdOf(issue, request);
  const draft = await draftWork(store, work, number, { ...request, secrets });
  if (draft.request.continues) {
    survey.pullRequests = (await codeHostOf(tracker)?.listOpen()) ?? [];
    return;
  }
  const asked = issue.background?.request;
  const write = { key: claimKeyOf(issue, request), author: id };
  if (asked && !(await tracker.backlog.claim(write, number, asked.id, claimOf(work)))) return readAgain();
  const signedUrls = async (): Promise<string[]> => (await codeHostOf(tracker)?.signedUrls(number)) ?? [];
  const brief = await briefOf(store, work, thread, secrets[target], signedUrls);

  const watch = await amendWatch(store, id, async (watch) => {
    if (!hasRoom(watch) || (await findExecution(store, work))) return {};
    await storeWork(store, draft, secrets);
    await amendWork(store, work, { ...brief, log: `Started by the watch ${id}` });
    const {
      works,
      failedStarts: { [work]: _, ...failedStarts },
    } = watch.details;
    return { works: [...works, await takenOf(store, await readWork(store, work))], failedStarts };
  });
  if (watch.details.works.some((taken) => taken.id === work)) await engine.start(work);
}

function claimOf(work: string): Draft {
  const none = {
    title: '',
    labels: [],
    assignees: [],
    attachments: [],
    fingerprints: [],
    liveMentions: false,
  };
  const text = 'An agent has taken this issue up. To stop it, remove the label that asked for it.';
  return { ...none, text, footer: `${FOOTER_START} work \`${work}\`</sub>` };
}

export async function retryInterrupted({ store, engine, id, secrets }: LookContext): Promise<void> {
  const isDue = (work: TakenWork): boolean => (retryTimeOf(work) ?? Infinity) <= Date.now();
  for (const due of (await readWatch(store, id)).details.works.filter(isDue)) {
    // A workflow reports its end just before it closes, and a start would join it.
    if (await engine.isRunning(due.id)) continue;
    await amendWatch(store, id, async (watch) => {
      const works = await refreshed(store, watch.details.works);
      const taken = works.find((work) => work.id === due.id);
      if (!taken || !isDue(taken) || !hasRoom({ ...watch, details: { ...watch.details, works } }, true))
        return {};
      const work = await readWork(store, due.id);
      let change: Partial<TakenWork> = { retries: taken.retries + 1 };
      try {
        await prepareRetry(store, work, secrets);
        await reopenExecution(store, work);
      } catch (error) {
        if (!(error instanceof OncelyError)) throw error;
        change = { stopped: error.message };
      }
      return {
        works: await refreshed(
          store,
          works.map((other) => (other === taken ? { ...taken, ...change } : other)),
        ),
      };
    });
    await engine.start(due.id);
  }
}
