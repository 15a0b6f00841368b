/** A part that a source hides is not filed, but it is not gone either. It may have an issue from when it was shown or read. */

import { OncelyError } from '../../contracts/errors.ts';
import { readSource } from '../../sources/read.ts';
import type { ReadFinding, ReadOptions, Source } from '../../sources/reading.ts';
import type { Fingerprints } from '../../store/findings.ts';
import { fingerprintReading } from '../earlier-releases.ts';

/**
 * Reads the source with its hidden parts. Each of the `shown` findings gains, in `fingerprints`, those that it has
 * when it is read that way. Returns the fingerprints of the findings that are wholly hidden, or undefined if it cannot tell.
 */
export async function compareWithHidden(
  source: Source,
  options: ReadOptions,
  origin: string | undefined,
  shown: ReadFinding[],
  fingerprints: Fingerprints[],
): Promise<string[] | undefined> {
  // Hidden text goes to no agent, and a correction counts in the lines that are shown.
  const whole = { ...options, includeHidden: true, consultant: undefined, corrections: undefined };
  const reading = await readSource(source, whole).catch((error: unknown) => {
    if (!(error instanceof OncelyError)) throw error;
  });
  if (!reading) return undefined;
  const isTable = reading.format === 'xlsx';
  const byName = new Map(shown.map(({ title, place }, at) => [isTable ? place : title, fingerprints[at]]));
  const hasSameFindings = !isTable && reading.findings.length === shown.length;

  return fingerprintReading(reading, origin).flatMap(({ former = [], ...own }, at) => {
    const { title, place } = reading.findings[at] as ReadFinding;
    const versions = [own, ...former];
    const visible = hasSameFindings ? fingerprints[at] : byName.get(isTable ? place : title);
    visible?.former?.push(...versions);
    return visible
      ? []
      : versions.flatMap(({ identity, wording, topic }) => [identity, wording, topic ?? wording]);
  });
}
