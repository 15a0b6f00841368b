/**
 * A document may have hidden content, such as hidden rows in a spreadsheet. That content is not filed, but it may have
 * been filed earlier, when it was visible. This file computes its fingerprints (the hashes that identify its issues),
 * so that those issues are neither closed nor filed again.
 */

import { tolerate } from '../../contracts/errors.ts';
import { readSource } from '../../sources/read.ts';
import type { ReadFinding, ReadOptions, Source } from '../../sources/reading.ts';
import type { Fingerprints } from '../../store/findings.ts';
import { fingerprintReading } from '../earlier-releases.ts';

/**
 * Reads the document again, this time with its hidden content. Returns the fingerprints of the entirely hidden
 * findings, or undefined if the read fails. The visible findings (`shown`) may get different fingerprints in this
 * read. Those are added to `fingerprints`.
 */
export async function compareWithHidden(
  source: Source,
  options: ReadOptions,
  origin: string | undefined,
  shown: ReadFinding[],
  fingerprints: Fingerprints[],
): Promise<string[] | undefined> {
  // Hidden text must not be sent to an agent, so this read uses none. The user's corrections to the splitting are not
  // applied either, because their line numbers count only visible lines.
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
