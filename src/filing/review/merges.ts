import { badInput } from '../../contracts/errors.ts';
import type { Decision } from '../../contracts/issue-run.ts';

/** Maps each merged finding to the finding that it finally ends up in, following chains of merges. */
export function mergeTargets(decisions: Decision[]): Map<number, number> {
  const into = new Map(decisions.flatMap(({ finding, into }) => (into ? [[finding, into] as const] : [])));
  const targets = new Map<number, number>();
  for (const mergedFinding of into.keys()) {
    const chain = new Set<number>();
    let at = mergedFinding;
    for (let next = into.get(at); next !== undefined && !targets.has(at); next = into.get(at)) {
      if (chain.has(at)) throw badInput(`Finding ${at} would be merged into itself.`);
      chain.add(at);
      at = next;
    }
    const target = targets.get(at) ?? at;
    for (const member of chain) targets.set(member, target);
  }
  return targets;
}
