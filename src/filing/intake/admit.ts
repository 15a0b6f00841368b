/** Turns a request to file into a stored run. Loaded only by the verbs that read sources. */

import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import { correctionsIn, type Preview } from '../../contracts/issue-run.ts';
import { oneLine } from '../../contracts/text.ts';
import { addSecrets } from '../../home/secrets.ts';
import { findExecution, idFor, newId } from '../../store/executions.ts';
import { handOver, release } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';
import { resolveTarget, secretsFor, type TargetContext } from '../../trackers/targets/target.ts';
import { publicPartOf } from '../review/present.ts';
import { recallAnswers } from '../review/remembered-answers.ts';
import { addRun, type RunRequest } from '../run.ts';
import { checkoutOf } from './checkout.ts';
import type { GivenSource } from './copies.ts';
import { recall, rememberCorrections } from './corrections.ts';
import { type Keep, keepInStore, keepNothing } from './files.ts';
import type { FileOptions } from './options.ts';
import { findProject } from './project.ts';
import { type Intake, type Readers, takeIn } from './read-sources.ts';

/** Who asks, and the things that only the SDK can do for them. */
export interface FilingCaller extends TargetContext, Pick<Readers, 'read' | 'consultant'> {
  store(): Promise<Store>;
  /** The store, unless opening it would make one. */
  existingStore(): Promise<Store | undefined>;
  /** Called last before the run is stored, so that a request that is refused starts no engine. */
  startEngine(): Promise<unknown>;
  /** Whether a run that a flag approves may also write to this target, to which a finding was once sent. */
  mayFileTo(target: string): Promise<boolean>;
  fetchSource(url: string): Promise<GivenSource>;
}

export async function previewRun(caller: FilingCaller, options: FileOptions): Promise<Preview> {
  const { target, labels } = await resolveTarget(options.to, caller);
  const intake = await intakeOf(caller, options, labels, keepNothing);
  const { findings, leftovers, notes, doubts, reading } = intake;
  const preview = { target, findings: findings.map(publicPartOf), leftovers, notes, doubts, reading };
  if (options.to === undefined && options.sync === undefined) return preview;
  return {
    ...preview,
    ...(await (await import('../review/dry-run.ts')).compareWith(caller, target, intake)),
  };
}

/** Returns the run's ID. */
export async function admitRun(caller: FilingCaller, options: FileOptions): Promise<string> {
  const id = idFor(options.id);

  const { target, labels } = await resolveTarget(options.to, caller);
  const secrets = await secretsFor(target, caller);
  const { parent, blockedBy, liveMentions, sources = [], text, attach } = options;
  const bundle = options.bundle === undefined ? undefined : options.ordered ? 'ordered' : 'unordered';
  const named = digest(target, caller.cwd, sources.map(nameOf), text, attach?.map(nameOf));

  const store = await caller.store();
  // The copies are held under a name of their own until it is certain that the ID is this request's.
  const holder = newId();
  try {
    const taken = await intakeOf(caller, options, labels, keepInStore(store, holder));
    const { findings, ...intake } = taken;
    const request: RunRequest = {
      ...intake,
      target,
      parent,
      blockedBy,
      bundle,
      liveMentions,
      allowMassClose: options.allowMassClose,
      project: await findProject(target, caller.cwd, taken),
      // Only an agent's files are confined, and an agent's label is no person's request.
      askedLabels: options.within === undefined ? (options.labels ?? []) : [],
      arguments: named,
      extracted: options.extractWith !== undefined,
    };
    const stated = findings.map(({ fingerprints, attachments, labels, assignees, milestone, closed }) => [
      fingerprints.wording,
      attachments,
      labels,
      assignees,
      milestone,
      closed,
    ]);
    const earlier = await findExecution<RunRequest>(store, id);
    const requestDigest =
      earlier && isRepeat(earlier.request, request)
        ? earlier.requestDigest
        : digest(
            target,
            stated,
            parent,
            blockedBy,
            bundle,
            Boolean(liveMentions),
            ...[intake.settings.sync ?? []].flat(),
          );
    const decisions = await recallAnswers(store, request, findings);
    let approved = Boolean(options.yes || options.ifSure);
    for (const other of new Set(decisions.flatMap(({ to }) => to ?? []))) {
      approved &&= await caller.mayFileTo(other);
      // Without its token, only the findings that go there fail.
      Object.assign(secrets, await secretsFor(other, caller).catch(() => ({})));
    }
    await caller.startEngine();
    // One transaction, so that nobody can start the run before its files and its token are in place.
    await store.atomically(async () => {
      const isNew = await addRun(store, {
        id,
        requestDigest,
        request,
        findings,
        decisions,
        approved,
        ifSure: options.ifSure,
      });
      if (isNew) {
        await handOver(store, holder, id);
        await rememberCorrections(store, intake.copies.documents);
      }
      if (!(await findExecution(store, id))?.started) await addSecrets(caller.home, id, secrets);
    });
  } catch (error) {
    // A caller that repeats itself after a crash may find its own files gone.
    const gone = error instanceof OncelyError && error.code === 'missing_file';
    if (!gone || (await findExecution<RunRequest>(store, id))?.request.arguments !== named) throw error;
  } finally {
    await release(store, holder);
  }
  return id;
}

const nameOf = (given: string | { name: string }): string => (typeof given === 'string' ? given : given.name);

/** The same files and options are the same request, although a correction or a new release may have changed their reading since. */
function isRepeat(earlier: RunRequest, request: RunRequest): boolean {
  const asked = ({ sources, parent, blockedBy, bundle, liveMentions, ...rest }: RunRequest): string =>
    digest(
      rest.arguments,
      sources,
      parent,
      blockedBy,
      bundle,
      Boolean(liveMentions),
      earlier.settings && [rest.settings, rest.copies?.loose],
    );
  return asked(earlier) === asked(request);
}

async function intakeOf(
  caller: FilingCaller,
  options: FileOptions,
  projectLabels: string[],
  keep: Keep,
): Promise<Intake> {
  const { cwd, home, read, consultant } = caller;
  const given = (name: string, bytes: GivenSource['bytes']): GivenSource => ({
    name,
    bytes,
    folder: cwd,
    nameless: true,
  });
  const sources: (string | GivenSource)[] = [];
  for (const source of options.sources ?? []) {
    if (source === '-') sources.push(given('stdin', process.stdin));
    else if (typeof source !== 'string' || !/^[a-z][a-z0-9+.-]*:\/\//i.test(source)) sources.push(source);
    else sources.push(await caller.fetchSource(source));
  }
  if (options.text !== undefined) sources.push(given('inline text', [Buffer.from(options.text)]));
  if (sources.length === 0)
    throw new OncelyError('bad_input', 'Nothing to file. Give a file, - for stdin, or --text.');
  if (options.ordered && options.bundle === undefined)
    throw new OncelyError('bad_input', '--ordered goes with --bundle.');
  if (options.one && options.level) throw new OncelyError('bad_input', 'Give either --one or --level.');
  if (options.extractWith && (options.one || options.level))
    throw new OncelyError('bad_input', '--extract-with goes with neither --one nor --level.');
  if (options.yes && options.ifSure) throw new OncelyError('bad_input', 'Give either --yes or --if-sure.');
  const [key, sync] = [lastingName('--key', options.key), lastingName('--sync', options.sync)];
  if (key && (sync || options.bundle !== undefined))
    throw new OncelyError(
      'bad_input',
      '--key names a single finding, and goes with neither --sync nor --bundle.',
    );
  if (options.allowMassClose && !sync)
    throw new OncelyError('bad_input', '--allow-mass-close goes with --sync.');
  const corrections = correctionsIn(options);
  if (corrections && (options.one || options.level || options.extractWith))
    throw new OncelyError(
      'bad_input',
      '--one, --level and --extract-with set the whole split, and go with no correction of it.',
    );

  return takeIn({
    ...options,
    read,
    consultant,
    corrections,
    key,
    sync,
    checkoutOf: (paths, folder = cwd) => checkoutOf(paths, [cwd, folder]),
    async recall(document) {
      const store = await caller.existingStore();
      return store && recall(store, document);
    },
    cwd,
    home,
    sources,
    keep,
    labels: [...projectLabels, ...(options.labels ?? [])],
  });
}

/** An empty one is most often a variable that was not set. */
function lastingName(flag: string, written: string | undefined): string | undefined {
  if (written === undefined) return undefined;
  const name = oneLine(written).normalize();
  if (/^[^`]{1,200}$/.test(name)) return name;
  throw new OncelyError('bad_input', `${flag} needs a name of 1 to 200 characters, without a backtick.`);
}
