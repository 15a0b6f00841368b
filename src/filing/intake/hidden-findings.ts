/**
 * Hidden rows and text are not filed, but they may have been filed earlier, when they were visible. This file finds
 * their fingerprints, so that those issues are neither closed nor filed again.
 */

import { tolerate } from '../../contracts/errors.ts';
import { readSource } from '../../sources/read.ts';
import type { ReadFinding, ReadOptions, Source } from '../../sources/reading.ts';
import type { Fingerprints } from '../../store/findings.ts';
import { fingerprintReading } from '../earlier-releases.ts';

/**
 * Reads the source again, including its hidden parts. It adds to `fingerprints` those that each `shown` finding has in
 * that reading. It returns the fingerprints of the findings that are entirely hidden, or undefined if the source cannot
 * be read that way.
 */
export async function compareWithHidden(
  source: Source,
  options: ReadOptions,
  origin: string | undefined,
  shown: ReadFinding[],
  fingerprints: Fingerprints[],
): Promise<string[] | undefined> {
  // Hidden text must not be sent to an agent. Corrections are left out too, because their line numbers count only
  // visible lines.
  const whole = { ...options, includeHidden: true, consultant: undefined, corrections: undefined };
  const reading = await readSource(source, whole).catch(tolerate());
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
