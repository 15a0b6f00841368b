import { readFindings } from '../../store/findings.ts';
import type { Store } from '../../store/store.ts';
import type { Link } from '../../trackers/write.ts';
import type { StoredRun } from '../run.ts';

/**
 * Lists the parent and the blockers to link a new issue to. Their numbers refer to the run's main tracker, so an issue
 * on another tracker gets no links.
 */
export async function listLinks(
  store: Store,
  run: StoredRun,
  to: string,
  index: number,
): Promise<[Link, number][]> {
  const { target, parent, blockedBy = [], bundle } = run.request;
  if (to !== target) return [];
  const issueOf = async (index: number): Promise<number | undefined> => {
    const [other] = await readFindings(store, run.execution.id, { index });
    const own = (other?.decision?.to ?? target) === target && other?.outcome !== 'merged';
    return own ? other?.result?.issue?.number : undefined;
  };
  const child = bundle !== undefined && index > 1;
  const above = child ? await issueOf(1) : parent;
  let before: number | undefined;
  for (let earlier = index - 1; bundle === 'ordered' && earlier > 1 && !before; earlier--)
    before = await issueOf(earlier);
  const blockers = child ? (before ? [before] : []) : blockedBy;
  return [
    ...(above ? [['parent', above] as [Link, number]] : []),
    ...blockers.map((number): [Link, number] => ['blockedBy', number]),
  ];
}
