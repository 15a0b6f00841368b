import { plural } from '../contracts/text.ts';
import { badSource, type Contents, type Source } from './reading.ts';

type Kind = 'sheet' | 'row' | 'column' | 'cell' | 'passage' | 'comment' | 'element' | 'attachment';

/** Counts the hidden rows, cells and passages that are left out of a document. It never stores their content. */
export class HiddenParts {
  private readonly counts = new Map<Kind, number>();

  get total(): number {
    return [...this.counts.values()].reduce((sum, count) => sum + count, 0);
  }

  add(kind: Kind, count = 1): void {
    if (count > 0) this.counts.set(kind, (this.counts.get(kind) ?? 0) + count);
  }

  /** Returns a message that says what was left out, and how to include it. */
  describe(): string {
    const kinds = new Intl.ListFormat('en-GB').format([...this.counts].map(([kind, n]) => plural(n, kind)));
    return `Left out as hidden: ${kinds}. To read hidden content too, use --include-hidden.`;
  }

  /** Adds that message to the notes of `contents`, if anything was left out. */
  addNote(contents: Contents): Contents {
    if (this.total === 0) return contents;
    return { ...contents, notes: [...contents.notes, this.describe()], hasHiddenParts: true };
  }

  /** Call this when a source has no findings. It throws if hidden content may be the reason. */
  refuseIfAny(source: Source): void {
    if (this.total === 0) return;
    throw badSource(source, `has nothing to file that is visible. ${this.describe()}`);
  }
}
