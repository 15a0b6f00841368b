/** The training examples that need no folder of documents. */
import { DOCUMENTS } from '../../test/sources/documents.ts';
import { type Example, examplesOf } from './examples.ts';
import type { Labelled } from './labels.ts';
import { practiceDocument } from './practice.ts';
import { Random } from './random.ts';

const PRACTICE = { count: 2000, weight: 0.3 };
/** The tests say how plain notes must be read, so each is met several times in every pass. */
const TEST_REPEATS = 8;

export function writtenExamples(): Example[] {
  const random = new Random(7);
  const practice = Array.from({ length: PRACTICE.count }, () => ({
    ...practiceDocument(random),
    repo: 'practice',
  }));
  const tests = DOCUMENTS.flatMap(([, text, titles]) => examplesOf(labelledByTitles(text, titles), 1));
  return [
    ...practice.flatMap((document) => examplesOf(document, PRACTICE.weight)),
    ...Array(TEST_REPEATS).fill(tests).flat(),
  ];
}

/** A finding starts on the last line that has its title, since an index comes first. */
function labelledByTitles(text: string, titles: string[]): Labelled {
  const body = text.replace(/^---\n.*?\n---\n/s, '');
  const lines = body.replace(/[*\\]/g, '').split('\n');
  const findings = titles.map((title) => lines.findLastIndex((line) => line.includes(title)) + 1);
  return { repo: 'tests', path: 'notes.md', text: body, findings, single: titles.length === 1 };
}
