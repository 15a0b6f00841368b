/** Checks what was asked for, and stores it as a watch. */
import { digest } from '../contracts/digest.ts';
import { parseDuration } from '../contracts/duration.ts';
import { badInput, OncelyError } from '../contracts/errors.ts';
import { oneLine } from '../contracts/text.ts';
import type { WatchLimits } from '../contracts/watch.ts';
import { type Home, hostQueue } from '../home/home.ts';
import { addSecrets } from '../home/secrets.ts';
import { namedDestination } from '../reminders/channels/names.ts';
import { readTiming } from '../reminders/schedule/read-timing.ts';
import { addExecution, findExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { openTracker } from '../trackers/open.ts';
import type { TargetContext } from '../trackers/targets/target.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { waitOutBriefly } from '../trackers/with-tracker.ts';
import { createGit, type Git } from '../work/git/git.ts';
import { findStartPoint } from '../work/git/start-point.ts';
import { buildTemplate, type WorkOptions } from '../work/options.ts';
import { parseEnvironments, type WorkSettings } from '../work/record.ts';
import { readWorkSettings } from '../work/settings.ts';
import { FIRST_PROGRESS, NEW_DETAILS, type Scope, type WatchDetails, type WatchRequest } from './record.ts';

export interface WatchOptions extends Omit<WorkOptions, 'issue'> {
  /** Takes up the open issues that have this label, until it is cancelled. */
  label?: string;
  /** In place of a label: takes up these, and then ends. */
  issues?: number[];
  /** The time between two looks at the tracker. Default: 30s. */
  every?: string;
  /** Default: `work.atOnce` of the settings, which also bounds all the works of the home together. */
  atOnce?: number;
  /** Default: 10. */
  maxPullRequests?: number;
  /** Default: 20. */
  maxPerDay?: number;
  /** In US dollars a day. Default: 25. */
  maxCost?: number;
  /** This many failed works in a row pause the watch. Default: 3. */
  maxFailures?: number;
  /** The time of day for a daily digest, such as `08:00`. Default: none. */
  digestAt?: string;
  /** The digest's channels. Default: those of `remindTo`. */
  digestTo?: string[];
}

/** The IDs of its digests are longer. */
const LONGEST_ID = 160;
const MAX_ISSUES = 1000;

export async function parseScope(home: Home, target: string, options: WatchOptions): Promise<Scope> {
  const { issues, maxCost = 25 } = options;
  const label = options.label === undefined ? undefined : oneLine(options.label);
  if (label === '' || (label === undefined) === (issues === undefined))
    throw badInput('Name the label of the issues to work on, as in: oncely watch --label agent');
  if (issues && !(issues.length > 0 && issues.length <= MAX_ISSUES && issues.every(isCount)))
    throw badInput(`Give the numbers of 1 to ${MAX_ISSUES} issues.`);
  const everyMs = parseDuration(options.every ?? '30s', '--every');
  if (everyMs < 100 || everyMs > 24 * 3600_000) throw badInput('Give --every a duration from 100ms to 1d.');
  if (!(Number.isFinite(maxCost) && maxCost > 0))
    throw badInput('Give --max-cost as a number of dollars above 0.');
  const count = (flag: string, value: number): number => {
    if (isCount(value)) return value;
    throw badInput(`Give ${flag} as a whole number from 1.`);
  };
  const limits: WatchLimits = {
    atOnce: count('--at-once', options.atOnce ?? (await readWorkSettings(home)).atOnce),
    pullRequests: count('--max-pull-requests', options.maxPullRequests ?? 10),
    worksPerDay: count('--max-per-day', options.maxPerDay ?? 20),
    costPerDay: maxCost,
    failures: count('--max-failures', options.maxFailures ?? 3),
  };
  const pullRequest = Boolean(options.pullRequest || options.untilMerged);
  return {
    target,
    label,
    issues: issues && [...new Set(issues)],
    everyMs,
    limits,
    pullRequest,
    queue: await hostQueue(home),
  };
}

const isCount = (value: number): boolean => Number.isInteger(value) && value > 0;

/** Throws unless the tracker can serve this scope. */
export async function checkScope(tracker: Tracker, { issues = [], pullRequest }: Scope): Promise<void> {
  if (pullRequest && !tracker.remote)
    throw badInput('The local tracker has no pull requests. Name a hosted one with --to.');
  await tracker.check();
  for (const number of issues) {
    if (await tracker.backlog.openIssue(number)) continue;
    await tracker.get(number);
    throw new OncelyError('wrong_state', `Issue ${number} is closed. Reopen it first.`);
  }
}

/** The caller then starts the workflow `watch` under this ID. */
export async function storeWatch(
  store: Store,
  caller: TargetContext,
  id: string,
  options: WatchOptions,
): Promise<void> {
  if (id.length > LONGEST_ID) throw badInput(`A watch's ID may have up to ${LONGEST_ID} characters.`);
  const { secrets, ...template } = await buildTemplate(caller, options);
  const { target, repository, settings } = template;
  const scope = await parseScope(store.home, target, options);
  const first = await findExecution<Partial<WatchRequest>>(store, id);
  const request: WatchRequest = { ...template, ...scope, asked: digest(id, Date.now()) };
  if (!first) {
    request.digest = await parseDigestOptions(store.home, options);
    const tracker = await openTracker(store, target, secrets);
    await waitOutBriefly(target, () => checkScope(tracker, scope));
    const baseRef = await chooseBase(createGit(repository, parseEnvironments(secrets).plain), settings);
    request.settings = { ...settings, baseRef };
  }
  const details: WatchDetails = {
    ...NEW_DETAILS,
    digest: request.digest && { lastAt: Date.now(), nextAt: request.digest.schedule.first },
  };
  // What a preset runs may change with a release, and the request is still the same.
  const asked = { ...settings, agent: first?.request.settings?.agent ?? settings.agent };
  await store.atomically(async () => {
    const added = await addExecution(store, {
      id,
      request,
      kind: 'watch',
      summary: `${scope.issues?.map((number) => `#${number}`).join(' ') ?? `label ${scope.label}`} on ${target}`,
      requestDigest: digest(scope, repository, asked, options.digestAt, options.digestTo),
      input: {},
      status: { state: 'running', progress: FIRST_PROGRESS, details },
    });
    if (added) await addSecrets(store.home, id, secrets);
  });
}

/** Is chosen once, since the user goes on working in the checkout, on other branches. */
async function chooseBase(git: Git, settings: WorkSettings): Promise<string> {
  // A wrong remote or base would otherwise show only when the first issue is labelled. No issue has the number 0.
  const { base, baseBranch } = await findStartPoint(git, undefined, 0, settings);
  if (settings.baseRef) return settings.baseRef;
  return settings.push ? `${settings.push}/${baseBranch}` : (await git('branch', '--show-current')) || base;
}

async function parseDigestOptions(
  home: Home,
  { digestAt, digestTo, remindTo }: WatchOptions,
): Promise<WatchRequest['digest']> {
  if (digestAt === undefined) {
    if (digestTo) throw badInput('Say when the digest goes out, as in --digest-at 08:00.');
    return undefined;
  }
  const to = (digestTo ?? remindTo ?? ['inbox']).map((channel) => channel.trim().toLowerCase());
  for (const channel of to) await namedDestination(home, channel);
  return { to, schedule: await readTiming({ at: digestAt, every: '1d' }, Date.now()) };
}
