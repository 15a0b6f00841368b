/** Carries out a plan on a tracker. Each write's key comes from what is written, so any attempt may repeat any of them. */

import { digest } from '../contracts/digest.ts';
import type { IssueRef } from '../contracts/issue.ts';
import type { Outcome } from '../contracts/issue-run.ts';
import type { FingerprintedFinding, PlannedWrite, Result } from '../store/findings.ts';
import type { Link, Tracker, Write, Written } from '../trackers/tracker.ts';
import { draftOf } from './draft.ts';
import { wholeFingerprints } from './fingerprints.ts';
import type { StoredRun } from './run.ts';

export interface Filing {
  run: StoredRun;
  tracker: Tracker;
  plan: PlannedWrite;
  /** The finding, then those merged into it. */
  group: [FingerprintedFinding, ...FingerprintedFinding[]];
  /** For a new issue. */
  links: () => Promise<[Link, number][]>;
}

export async function perform({
  run,
  tracker,
  plan,
  group,
  links,
}: Filing): Promise<{ outcome: Outcome; result: Result }> {
  const { id } = run.execution;
  const { action, issue } = plan;
  const [finding] = group;
  const author = `${id}#${finding.index}`;
  const write = (...parts: unknown[]): Write => ({ key: digest(...parts), author });
  const members = group.filter(({ index }) => plan.members.includes(index));
  const draft = draftOf(members, id, action, run.request.liveMentions ?? false);
  const report = (outcome: Outcome, written: Written): { outcome: Outcome; result: Result } => ({
    outcome: written.author === author ? outcome : 'exists',
    result: {
      action,
      issue: refOf(written),
      commentUrl: written.commentUrl,
      warnings: written.warnings,
      refused: written.refused,
    },
  });

  if (action === 'create') {
    const written = await tracker.create(write('create', finding.fingerprints.identity), draft);
    const { number, warnings } = written;
    for (const [link, other] of await links()) {
      if (other !== number)
        warnings.push(...(await tracker.link(write(link, number, other), number, link, other)).warnings);
    }
    if (finding.closed) warnings.push(...(await tracker.close(write('close', number), number)).warnings);
    return report('created', written);
  }
  if (issue && action === 'comment') {
    const key = write('comment', issue.number, members.flatMap(wholeFingerprints));
    return report('commented', await tracker.comment(key, issue.number, draft));
  }
  if (issue && (action === 'edit' || action === 'status')) {
    // The run is part of the key: asking again for an earlier text must bring it back.
    const key = write(action, issue.number, author);
    return report(
      'edited',
      await tracker[action === 'edit' ? 'edit' : 'setStatus'](key, issue.number, draft),
    );
  }
  return {
    outcome: issue ? 'exists' : 'skipped',
    result: {
      action,
      issue: issue ? refOf(issue) : null,
      commentUrl: issue?.commentUrl,
      warnings: [],
      refused: [],
    },
  };
}

const refOf = ({ number, url }: IssueRef): IssueRef => ({ number, url });
