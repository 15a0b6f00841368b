import { digest } from '../../contracts/digest.ts';
import type { FindingRecord, Trace } from '../../store/findings.ts';
import { wholeFingerprints } from '../identity/fingerprints.ts';

/**
 * Works out what an undo needs to know about a finding that release 0.1.0 filed. Later releases store this as a
 * `Trace`.
 */
export function traceOfEarlierRelease({ finding, outcome, result }: FindingRecord): Trace | undefined {
  if (outcome === 'created')
    return { created: true, keys: [digest('create', finding.fingerprints.identity)] };
  if (outcome === 'commented')
    return { keys: [digest('comment', result?.issue?.number, wholeFingerprints(finding))] };
  return outcome === 'edited' ? { before: null, keys: [] } : undefined;
}
