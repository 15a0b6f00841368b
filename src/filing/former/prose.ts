/**
 * Release 0.1.0 split documents by other rules. This file adds to each finding the titles and texts that 0.1.0 may
 * have given it. A "part" is a piece of a document, such as a section, a list item or a paragraph.
 */

import { append } from '../../contracts/collections.ts';
import { findPictures } from '../../sources/pictures.ts';
import { buildFinding } from '../../sources/prose/finding.ts';
import type { Part } from '../../sources/prose/part.ts';
import { listFindings, type Verdicts } from '../../sources/prose/verdicts.ts';
import type { FormerWording, ProseContext, ReadFinding, Reading } from '../../sources/reading.ts';
import { formerPieces, formerWordings } from './prose-wordings.ts';

export function addFormerWordings({ findings, outline }: Reading): void {
  if (!outline) return;
  const { verdicts, context } = outline;
  const parts = listFindings(verdicts);
  const followers = mapFollowers(verdicts);
  const shared = sharedGroups(parts);
  for (const [at, part] of parts.entries()) {
    const finding = findings[at] as ReadFinding;
    finding.former = listWordings(finding, part, followers.get(part) ?? [], context);
    // If a section holds only this finding, release 0.1.0 may have filed the whole section under the section's title.
    for (let group = part.parent; group && !shared.has(group); group = group.parent) {
      if (group.kind !== 'heading' && group.kind !== 'document') continue;
      const whole = buildFinding(group, group.to, context);
      finding.former.push(
        { title: whole.title, text: whole.text, essence: whole.essence },
        ...listWordings(whole, group, [], { ...context, one: true }).filter(({ holds }) => !holds),
      );
    }
  }
}

function listWordings(
  { opening, former = [] }: ReadFinding,
  part: Part,
  next: Part[],
  { lines, carried, one }: ProseContext,
): FormerWording[] {
  const show = (from: number, to: number): string[] =>
    from < to ? findPictures(lines, from, to, carried).text.split('\n') : [];
  return [
    ...former,
    ...(opening ? formerWordings(part, next, opening, lines, show) : []),
    ...(part.kind === 'document' && !one ? formerPieces(part, lines, show) : []),
  ];
}

/**
 * Maps each finding to the parts that follow it. The list stops at the next finding, or at the heading of another
 * section.
 */
function mapFollowers(verdicts: Verdicts): Map<Part, Part[]> {
  const followers = new Map<Part, Part[]>();
  let last: Part | undefined;
  for (const [part, verdict] of verdicts) {
    if (verdict === 'finding') last = part;
    else if (part.kind === 'heading' && part.parent !== last?.parent) last = undefined;
    else if (last) append(followers, last, part);
  }
  return followers;
}

/** Returns the parts that contain more than one finding. */
function sharedGroups(findings: Part[]): Set<Part> {
  const [seen, shared] = [new Set<Part>(), new Set<Part>()];
  for (const { parent } of findings)
    for (let group = parent; group && !shared.has(group); group = group.parent)
      (seen.has(group) ? shared : seen).add(group);
  return shared;
}
