/**
 * Detects documents that only look like a list of findings: a single bug report, a README or meeting minutes. An
 * "entry" is a section, list item or table row that might become a finding.
 */
import { matchFields } from '../fields.ts';
import { isHeaded, type Part } from './part.ts';
import {
  announcesFindings,
  isSectionName,
  mayNameOneProblem,
  namesCollection,
  namesKind,
  namesOtherDocument,
  opensOtherDocument,
  readsAsStep,
  recordsDecision,
  statesFault,
  statesProblem,
} from './regular-words.ts';
import { splitCells } from './tokens.ts';
import { isPartName, splitTerms } from './words.ts';

/** A single report is assumed to have at most this many bullets or sections. */
const MAX_PARTS_OF_REPORT = 12;
const PROJECT_DOCUMENT = /^(?:readme|changelog|contributing|faq)\b/i;

/** The sections, items or rows of a regularly structured document, with the text around them. */
export interface Run {
  entries: Part[];
  /** The entries that `findPartNames` returns. */
  names: Set<Part>;
  /** The document's title, or the empty string. */
  title: string;
  /** The text of each paragraph around the entries. */
  remarks: string[];
}

/** Returns the entries that are only the name of a section or a field, such as "Expected" or "Version: 2.1". */
export function findPartNames(entries: Part[]): Set<Part> {
  const fields = entries.map(findFieldName);
  // Entries such as "Version: 2.1" count as a report's fields only if at least two different field names occur. One
  // name alone proves little: in "Location: the prompt repeats", it is just a product area.
  const areFields = new Set(fields.filter(Boolean)).size > 1;
  return new Set(
    entries.filter(
      ({ task, kind, words }, at) =>
        !task && ((areFields && fields[at]) || (kind !== 'row' && isSectionName(words))),
    ),
  );
}

function findFieldName({ kind, words, parent }: Part): string | undefined {
  let name = /^(.{1,40}?)(?:[:：]| [-–—] )/.exec(words.slice(0, 50))?.[1] ?? '';
  if (kind === 'row') {
    // A table of two columns may hold the fields of one report, with their names on the left.
    const columns = splitCells(parent?.words ?? '');
    name = columns.length === 2 && matchFields(columns)[1] !== 'title' ? (splitCells(words)[0] ?? '') : '';
  }
  return isPartName(name) && !namesKind(name) ? name : undefined;
}

/**
 * Returns true if the entries are chapters, agenda items or instructions, and so are not findings. Returns false if
 * they all have checkboxes, or if the document has a title such as "Bugs".
 */
export function isOtherDocument({ entries, names, title, remarks }: Run, fileName = ''): boolean {
  if ([title, ...remarks].some(announcesFindings) || entries.every(({ task }) => task)) return false;
  const areMost = (test: (entry: Part) => boolean): boolean =>
    entries.filter(test).length >= Math.max(2, entries.length / 2);
  // One-word headings such as "Budget" and "Hiring" count as topics and not as findings. The exception is a document
  // whose title suggests a list, such as "Notes".
  const mayBeTopics = title !== '' && !namesCollection(title);
  const isTopic = (entry: Part): boolean =>
    isHeaded(entry) &&
    mayBeTopics &&
    (splitTerms(entry.words.slice(0, 200)).length === 1 || entry.words.endsWith('?'));
  const isStep = ({ kind, number, words }: Part): boolean =>
    kind === 'item' && number !== undefined && readsAsStep(words);
  return (
    PROJECT_DOCUMENT.test(fileName) ||
    namesOtherDocument(title) ||
    remarks.some(opensOtherDocument) ||
    areMost((entry) => names.has(entry) || isTopic(entry)) ||
    areMost(
      ({ words, children }) =>
        !statesProblem(words.slice(0, 200)) && children.some((child) => recordsDecision(child.words)),
    ) ||
    (entries.length <= MAX_PARTS_OF_REPORT && areMost(isStep))
  );
}

/**
 * Returns true if some entries are marked as actions or decisions, as in meeting minutes. The other entries are then
 * only discussion.
 */
export function marksActions(entries: Part[]): boolean {
  const marked = entries.filter(({ name }) => name === 'Action').length;
  return (
    (marked > 0 && marked < entries.length) || entries.some(({ name = '' }) => recordsDecision(`${name}:`))
  );
}

/**
 * Returns true if the text above the entries may state a single problem, of which the entries are only examples or
 * details.
 */
export function mayBeOneReport({ entries, title, remarks }: Run, seemsOneReport: () => boolean): boolean {
  if (entries.length > MAX_PARTS_OF_REPORT) return false;
  if (statesProblem(title) && !announcesFindings(title)) return true;
  const isAnnounced = [title, ...remarks].some(announcesFindings);
  if (isHeaded(entries[0] as Part)) {
    // If each section states its own problem, they are not parts of one report.
    const areProblems = entries.every(({ words }) => statesProblem(words.slice(0, 200)));
    return !isAnnounced && !areProblems && mayNameOneProblem(title) && seemsOneReport();
  }
  const faults = remarks.filter((text) => statesFault(text) && !announcesFindings(text));
  if (faults.some((text) => /[:：]\W*$/.test(text))) return true;
  return (
    !isAnnounced && (faults.length > 0 || mayNameOneProblem(title || (remarks[0] ?? ''))) && seemsOneReport()
  );
}
