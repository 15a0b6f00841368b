import { plural } from '../../contracts/text.ts';
import { readFindings } from '../../store/findings.ts';
import type { Store } from '../../store/store.ts';
import { awaitsReview, type StoredRun } from '../run.ts';

/**
 * Describes what a person must still review after `--yes` or `--if-sure` has approved a run. Possible secrets are not
 * included, because the user is asked about those later.
 */
export async function describeOpenReview(store: Store, run: StoredRun): Promise<string | undefined> {
  const { execution, request, details } = run;
  const held = (await readFindings(store, execution.id, { outcome: 'held' })).filter((record) =>
    awaitsReview(run, record),
  );
  const closing = held.filter(({ finding }) => finding.change).length;
  const duplicates = held.filter(({ advice }) => advice?.duplicateOf).length;
  const doubts = details.ifSure ? (request.doubts?.length ?? 0) : 0;
  const unclaimed = held.filter(({ advice }) => advice?.unclaimed).length;
  const questions = [
    details.strangeSource && !details.reviewed && !details.rejected && 'a source does not look like its set',
    doubts > 0 &&
      `${plural(doubts, 'doubt')} to review, with ${plural(held.length - closing, 'finding')} held`,
    duplicates > 0 && `${plural(duplicates, 'likely duplicate')} to review`,
    closing > 0 &&
      details.massClosing &&
      `closing ${plural(closing, 'issue')}, most of the set, needs your approval or --allow-mass-close`,
    unclaimed > 0 &&
      `closing ${plural(unclaimed, 'issue')} that may be another project's needs your approval`,
  ];
  return questions.filter(Boolean).join('; ') || undefined;
}
