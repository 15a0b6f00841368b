/** What makes a finding the same finding. Trackers keep these digests, so the recipes must never change. */
import type { StagedFile } from '../contracts/issue.ts';
import type { ReadFinding } from '../sources/reading.ts';
import { digest } from '../contracts/digest.ts';
import type { MarkedFinding, Marks } from '../store/findings.ts';

const normalised = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ').trim();
const titleKey = (title: string): string => normalised(title).toLowerCase();

/** Gives the marks of each finding of one source. `origin` says which source it is, where it has a lasting name. */
export function marksWithin(
  findings: Pick<ReadFinding, 'title'>[],
  origin: string | undefined,
): (finding: Pick<ReadFinding, 'id' | 'title' | 'text' | 'essence'>) => Marks {
  const uses = new Map<string, number>();
  for (const { title } of findings) uses.set(titleKey(title), (uses.get(titleKey(title)) ?? 0) + 1);
  return ({ id, title, text, essence }) => {
    const words = digest('words', titleKey(title), normalised(essence ?? text));
    if (id !== undefined && /^#?\d+$/.test(id)) {
      // Every list has a number 1, so a bare number counts only with the same title or in the same source.
      const topic = origin === undefined ? undefined : digest('topic', origin, { id });
      return {
        identity: digest('id', id, { title: titleKey(title) }),
        wording: digest('id', id, words),
        topic,
      };
    }
    if (id !== undefined) return { identity: digest('id', id), wording: digest('id', id, words) };
    const named = origin !== undefined && uses.get(titleKey(title)) === 1;
    return {
      identity: words,
      wording: words,
      topic: named ? digest('topic', origin, titleKey(title)) : undefined,
    };
  };
}

export function attachmentMark({ marks }: MarkedFinding, file: StagedFile): string {
  return digest('attachment', marks.identity, file.sha256);
}

/** The marks that a tracker has once it has all of this finding. */
export function wholeMarks(finding: MarkedFinding): string[] {
  return [finding.marks.wording, ...finding.attachments.map((file) => attachmentMark(finding, file))];
}

/** The marks that go with the finding's words. */
export function textMarks({ marks }: MarkedFinding): string[] {
  return [...new Set([marks.identity, marks.wording, ...(marks.topic ? [marks.topic] : [])])];
}
