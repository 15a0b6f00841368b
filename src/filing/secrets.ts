import type { FingerprintedFinding } from '../store/findings.ts';

/** Looks at all of a finding that is posted, its footer included. Of a change, that is only its comment. */
export async function secretIn(finding: FingerprintedFinding): Promise<string | undefined> {
  const { title, text, heading, labels, milestone, source, place, attachments, missing = [] } = finding;
  const names = [...attachments.map(({ name }) => name), ...missing];
  const { findSecret } = await import('../trackers/text/secret-scan.ts');
  return findSecret(
    finding.change ? text : [title, text, heading, ...labels, milestone, source, place, ...names].join('\n'),
  );
}
