/**
 * Saves time in a document with thousands of sibling sections or items that have the same structure. Only the first
 * 200 are scored. The rest reuse the scores of one of those, which is called their stand-in.
 */
import { isFinished } from './finished.ts';
import type { Part } from './part.ts';
import { setsApart } from './series.ts';
import { findHints, splitWords } from './words.ts';

const MEASURED = 200;

export class StandIns {
  readonly #of = new Map<Part, Part>();

  /** Returns the children that must be measured themselves. */
  listMeasured({ children }: Part): Part[] {
    if (children.length <= MEASURED) return children;
    const byShape = new Map<string, Part[]>();
    return children.filter((child) => {
      const shape = describeShape(child);
      const alike = byShape.get(shape) ?? [];
      byShape.set(shape, alike);
      if (alike.length < MEASURED) return isFinished(child) || alike.push(child);
      if (mayBeSection(child)) return true;
      this.#of.set(child, alike[MEASURED / 2] as Part);
      return false;
    });
  }

  /** Returns the measured part that stands in for this unmeasured one. */
  of(part: Part): Part {
    const parent = part.parent as Part;
    return this.#of.get(part) ?? (this.of(parent).children[parent.children.indexOf(part)] as Part);
  }
}

function describeShape({ kind, level, number, task, children }: Part): string {
  return `${kind}${level}${number ? '#' : ''}${task ?? ''}(${children.map(describeShape).join()})`;
}

function mayBeSection({ words, number, children }: Part): boolean {
  if (number || children.length === 0) return false;
  const terms = splitWords(words.slice(0, 200));
  return setsApart(findHints(words.slice(0, 200), terms), terms.length);
}
