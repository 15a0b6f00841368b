import { OncelyError } from '../contracts/errors.ts';
import { plural } from '../contracts/text.ts';
import { type Contents, nameOf, type Source } from './reading.ts';

type Kind = 'sheet' | 'row' | 'column' | 'cell' | 'passage' | 'comment' | 'element' | 'attachment';

/** Counts what a reader leaves out because the source hides it. It never holds the hidden words. */
export class HiddenParts {
  private readonly counts = new Map<Kind, number>();

  get total(): number {
    return [...this.counts.values()].reduce((sum, count) => sum + count, 0);
  }

  add(kind: Kind, count = 1): void {
    if (count > 0) this.counts.set(kind, (this.counts.get(kind) ?? 0) + count);
  }

  /** The sentences that tell a person what was left out, and how to have it read. */
  describe(): string {
    const kinds = new Intl.ListFormat('en-GB').format([...this.counts].map(([kind, n]) => plural(n, kind)));
    return `Left out as hidden: ${kinds}. To read hidden content too, use --include-hidden.`;
  }

  /** Adds those sentences to a reading, if anything was left out. */
  reportIn(contents: Contents): Contents {
    if (this.total === 0) return contents;
    return { ...contents, notes: [...contents.notes, this.describe()], hasHiddenParts: true };
  }

  /** Is called when nothing is left to file. It throws if hidden content may be the reason. */
  refuseIfAny(source: Source): void {
    if (this.total === 0) return;
    throw new OncelyError(
      'bad_source',
      `${nameOf(source)} has nothing to file that is visible. ${this.describe()}`,
    );
  }
}
