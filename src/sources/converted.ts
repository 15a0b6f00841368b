import type { Contents } from './reading.ts';

/**
 * Returns a function that describes a range of lines by paragraph numbers, as in "paragraphs 3-5". It is for converted
 * documents, whose originals have no line numbers.
 */
export function paragraphPlaces(text: string): (from: number, to: number) => string {
  let count = 0;
  const numbers = text.split('\n').map((line) => (line.trim() ? ++count : count));
  return (from, to) => formatRange('paragraph', numbers[from] || 1, numbers[to - 1] || 1);
}

export function formatRange(unit: string, first: number, last: number): string {
  return last > first ? `${unit}s ${first}-${last}` : `${unit} ${first}`;
}

/**
 * Drops the local image paths from a document that embeds its own pictures. Such a path refers to the author's machine,
 * not to this one.
 */
export function withoutMentions(contents: Contents): Contents {
  const paths = contents.findings.flatMap((finding) => finding.mentions);
  return {
    ...contents,
    findings: contents.findings.map((finding) => ({ ...finding, mentions: [] })),
    notes: [
      ...contents.notes,
      ...paths.map((path) => `The image ${path} is outside the document and is not attached.`),
    ],
  };
}
