/**
 * Assigns corrections such as `--split` to their sources, and remembers them for the next time that a source is filed.
 */
import { digest } from '../../contracts/digest.ts';
import { badInput } from '../../contracts/errors.ts';
import type { Corrections } from '../../contracts/issue-run.ts';
import type { Remembered } from '../../sources/reading.ts';
import { readCorrections, saveCorrections } from '../../store/corrections.ts';
import type { Store } from '../../store/store.ts';
import type { CopiedDocument } from './copies.ts';

/**
 * The maximum number of approvals to remember for one document. An approval is the user's acceptance of how oncely
 * split a passage that it was unsure about.
 */
const ACCEPTED = 5000;

export function correctionsFor(
  documents: CopiedDocument[],
  { reading, ...lists }: Corrections = {},
): Map<CopiedDocument, Corrections> {
  const byDocument = new Map<CopiedDocument, Corrections>();
  const only = documents.length === 1 ? documents[0] : undefined;
  if (reading !== undefined) {
    if (!Number.isInteger(reading) || reading < 1)
      throw badInput('--reading must be a whole number, 1 or higher.');
    if (!only && reading > 1)
      throw badInput('--reading 2 or higher needs a single source. File the sources one by one.');
    for (const document of documents) byDocument.set(document, { reading });
  }
  for (const [name, values] of Object.entries(lists) as [keyof typeof lists, string[]][]) {
    for (const value of [values].flat().map(String)) {
      const at = value.lastIndexOf(':');
      const document = at < 0 ? only : documents.find(({ qualifier }) => qualifier === value.slice(0, at));
      if (!document) {
        const names = documents.map(({ qualifier }) => qualifier);
        throw badInput(
          `Name the source of "${value}" first, as in ${names[0] ?? 'notes.md'}:${value.slice(at + 1)}. The documents are: ${names.join(', ') || 'none'}.`,
        );
      }
      const earlier = byDocument.get(document);
      byDocument.set(document, { ...earlier, [name]: [...(earlier?.[name] ?? []), value.slice(at + 1)] });
    }
  }
  return byDocument;
}

/**
 * Returns the key under which a document's corrections are stored. A document without a stable name, such as stdin, is
 * keyed by its content.
 */
const correctionsKey = ({ origin, file }: CopiedDocument): string =>
  digest('corrections', origin ?? file.sha256);

export function recallCorrections(store: Store, document: CopiedDocument): Promise<Remembered | undefined> {
  return readCorrections(store, correctionsKey(document));
}

export async function rememberCorrections(store: Store, documents: CopiedDocument[]): Promise<void> {
  for (const document of documents)
    if (document.corrected) await saveCorrections(store, correctionsKey(document), document.corrected);
}

/**
 * Records that a person approved how these documents were split, including the passages that oncely was unsure about.
 * oncely does not ask about those passages again unless their text changes.
 */
export async function rememberApproval(store: Store, documents: CopiedDocument[]): Promise<void> {
  for (const document of documents) {
    if (!document.doubted?.length) continue;
    const earlier = (await recallCorrections(store, document)) ?? { pins: {}, accepted: [] };
    await saveCorrections(store, correctionsKey(document), {
      ...earlier,
      accepted: [...earlier.accepted, ...document.doubted].slice(-ACCEPTED),
    });
  }
}
