/**
 * Performs the planned writes for one finding. Each write's idempotency key is derived from its content, so any attempt
 * can safely repeat it.
 */

import { digest } from '../../contracts/digest.ts';
import type { Action, Decision, Outcome } from '../../contracts/issue-run.ts';
import type { FingerprintedFinding, PlannedWrite, Result, Trace } from '../../store/findings.ts';
import type { Store } from '../../store/store.ts';
import { hasLabel } from '../../trackers/local/issue.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import type { Draft, Write, Written } from '../../trackers/write.ts';
import { wholeFingerprints } from '../identity/fingerprints.ts';
import { distinct } from '../intake/labels.ts';
import { commentsBy, pickComparedFields } from '../life/plan-undo.ts';
import { joinSet, leaveSet } from '../life/rules.ts';
import { liveKey, retireKeys } from '../life/undone-keys.ts';
import { forgetAnswers } from '../review/remembered-answers.ts';
import { readLifeSettings, type StoredRun } from '../run.ts';
import { buildDraft } from './draft.ts';
import { listLinks } from './links.ts';

export interface Filing {
  store: Store;
  run: StoredRun;
  tracker: Tracker;
  plan: PlannedWrite;
  /** The finding, followed by the findings that are merged into it. */
  group: [FingerprintedFinding, ...FingerprintedFinding[]];
  decision?: Decision;
}

const OUTCOME_OF: Record<Action, Outcome> = {
  create: 'created',
  comment: 'commented',
  edit: 'edited',
  status: 'edited',
  label: 'edited',
  close: 'closed',
  reopen: 'reopened',
  undo: 'undone',
  merge: 'merged',
  skip: 'skipped',
  none: 'exists',
};

export async function perform(filing: Filing): Promise<{ outcome: Outcome; result: Result }> {
  const { action, issue, amend, remove, issueClosed, warnings = [] } = filing.plan;
  const writer = new Writer(filing);
  const writes = await (issue ? writer.change(issue.number) : action === 'create' ? writer.create() : []);
  const [first] = writes;
  const isOurs = writes.length === 0 || writes.some(({ author }) => author === writer.author);
  const at = first ?? issue;
  return {
    outcome: isOurs ? OUTCOME_OF[action] : 'exists',
    result: {
      action,
      issue: at ? { number: at.number, url: at.url } : null,
      commentUrl: at?.commentUrl,
      issueClosed,
      // The body is left out of the result, because the audit log has the text already.
      changed: amend && { ...amend, body: undefined, fingerprints: undefined },
      removed: remove,
      warnings: [...warnings, ...writes.flatMap((written) => written.warnings)],
      refused: writes.flatMap((written) => written.refused),
      trace: first && isOurs && action !== 'undo' ? await writer.trace(first.number) : undefined,
    },
  };
}

class Writer {
  readonly author: string;
  readonly #filing: Filing;
  /** The keys that filing the same notes again would also use. An undo must retire them. */
  readonly #lasting: string[] = [];

  constructor(filing: Filing) {
    this.#filing = filing;
    this.author = `${filing.run.execution.id}#${filing.group[0].index}`;
  }

  async create(): Promise<Written[]> {
    const { store, run, tracker, group } = this.#filing;
    const [finding] = group;
    const { set } = readLifeSettings(run.request, tracker.target);
    const membership = set ? (finding.closed ? leaveSet : joinSet)({ sets: [], left: [] }, set) : undefined;
    const write = await this.#lastingWrite('create', finding.fingerprints.identity);
    const written = await tracker.create(write, { ...this.#draft(), membership });
    const { number, warnings } = written;
    for (const [link, other] of await listLinks(store, run, tracker.target, finding.index)) {
      if (other !== number)
        warnings.push(
          ...(await tracker.link(this.#write(link, number, other), number, link, other)).warnings,
        );
    }
    if (finding.closed)
      warnings.push(...(await tracker.close(this.#write('close', number), number)).warnings);
    return [written];
  }

  /**
   * Changes an existing issue. The comment is posted first, so that the issue is never closed or reopened without an
   * explanation.
   */
  async change(number: number): Promise<Written[]> {
    const { store, run, tracker, plan, group } = this.#filing;
    const { action, amend, remove = [], occasion = this.author } = plan;
    const [{ change }] = group;
    const writes: Written[] = [];
    if (action === 'edit' || action === 'status') {
      // The key includes the run, so that a later run can restore an earlier text.
      const write = this.#write(action, number, this.author);
      writes.push(await tracker[action === 'edit' ? 'edit' : 'setStatus'](write, number, this.#draft()));
    } else if (action === 'comment' && !change) {
      const write = await this.#lastingWrite('comment', number, this.#members().flatMap(wholeFingerprints));
      writes.push(await tracker.comment(write, number, this.#draft()));
    } else if ((action === 'reopen' || change) && plan.members.length > 0) {
      const write = await this.#lastingWrite(action, number, occasion, 'comment');
      // The key is added as a fingerprint, so that this comment is not mistaken for an earlier one with the same text.
      const draft = this.#draft();
      writes.push(
        await tracker.comment(write, number, { ...draft, fingerprints: [...draft.fingerprints, write.key] }),
      );
    }
    for (const url of remove) await tracker.removeComment(this.#write('remove', url, occasion), number, url);
    if (amend) writes.push(await tracker.amend(this.#write('amend', number, occasion, amend), number, amend));
    if (change?.kind === 'undo' && action !== 'skip') {
      await retireKeys(store, tracker.target, change.trace.keys);
      await forgetAnswers(store, run.request.target, change.answers);
    }
    return writes;
  }

  async trace(number: number): Promise<Trace | undefined> {
    const { run, tracker, plan } = this.#filing;
    const now = await tracker.snapshot(number);
    const created = plan.action === 'create' || undefined;
    return {
      created,
      before: plan.before,
      after: now && (created || plan.before) ? pickComparedFields(now) : undefined,
      comments: now && commentsBy(run.execution.id, now).map(({ body }) => digest(body)),
      keys: this.#lasting,
    };
  }

  #members(): FingerprintedFinding[] {
    return this.#filing.group.filter(({ index }) => this.#filing.plan.members.includes(index));
  }

  #draft(): Draft {
    const { run, plan, decision } = this.#filing;
    const { liveMentions = false, settings, askedLabels = settings?.labels ?? [] } = run.request;
    const draft = buildDraft(this.#members(), run.execution.id, plan.action, liveMentions);
    const asked = distinct([...askedLabels, ...(decision?.labels ?? []), decision?.type, decision?.priority]);
    return { ...draft, sourceLabels: draft.labels.filter((label) => !hasLabel(asked, label)) };
  }

  #write(...parts: unknown[]): Write {
    return { key: digest(...parts), author: this.author };
  }

  async #lastingWrite(...parts: unknown[]): Promise<Write> {
    const key = await liveKey(this.#filing.store, this.#filing.tracker.target, digest(...parts));
    this.#lasting.push(key);
    return { key, author: this.author };
  }
}
