import type { FingerprintedFinding } from '../../store/findings.ts';
import { HELD_SECRET, heldSecretError } from '../../trackers/text/held-secrets.ts';
import type { Tracker } from '../../trackers/tracker.ts';

/**
 * Looks at all of a finding that is posted, its footer included. Of a change, that is only its comment.
 * `isAllowed` means that a person has said that it holds no secret. It then throws for a token that oncely holds.
 */
export async function secretIn(
  finding: FingerprintedFinding,
  tracker?: Tracker,
  isAllowed = false,
): Promise<string | undefined> {
  const { title, text, heading, labels, milestone, source, place, attachments, missing = [] } = finding;
  const names = [...attachments.map(({ name }) => name), ...missing];
  const posted = finding.change
    ? text
    : [title, text, heading, ...labels, milestone, source, place, ...names].join('\n');
  if (tracker?.heldSecrets?.areIn(posted)) {
    if (isAllowed) throw heldSecretError();
    return HELD_SECRET;
  }
  return isAllowed ? undefined : (await import('../../trackers/text/secret-scan.ts')).findSecret(posted);
}
