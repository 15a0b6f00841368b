import type { FingerprintedFinding } from '../../store/findings.ts';
import { HELD_SECRET, heldSecretError } from '../../trackers/text/held-secrets.ts';
import type { Tracker } from '../../trackers/tracker.ts';

/**
 * Returns the kind of secret that the finding seems to contain, if any. Everything that would be posted is checked,
 * including the footer. `isAllowed` means that a person has said that there is no secret. In that case the function
 * looks only for the tokens that oncely itself holds, and throws if it finds one.
 */
export async function findSecretToPost(
  finding: FingerprintedFinding,
  tracker?: Tracker,
  isAllowed = false,
): Promise<string | undefined> {
  const { title, text, heading, labels, milestone, source, place, attachments, missing = [] } = finding;
  const names = [...attachments.map(({ name }) => name), ...missing];
  const posted = finding.change
    ? text
    : [title, text, heading, ...labels, milestone, source, place, ...names].join('\n');
  if (tracker?.connection?.heldSecrets.areIn(posted)) {
    if (isAllowed) throw heldSecretError();
    return HELD_SECRET;
  }
  return isAllowed ? undefined : (await import('../../trackers/text/secret-scan.ts')).findSecret(posted);
}
