/** Tools report absolute paths, which differ from one checkout to the next. Findings name files from the repository's root. */
import type { ReadOptions } from './reading.ts';

const LAST_SOURCE_FOLDER = /(?<=\/)(?:src|lib|tests?)\/$/;
const BEFORE_SOURCE_FOLDER = /^.*\/(?=(?:src|lib|tests?)\/)/;

export const isAbsolute = (path: string): boolean => /^(?:[a-z]:)?\//i.test(path);

/** A path or a file's URI, with `/` between its folders. Any other URI stays as it is. */
export function pathOf(written: string): string {
  if (/^(?!file:)[a-z][\w+.-]+:/i.test(written)) return written;
  const decoded = written.replace(/(?:%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
  );
  return decoded.replaceAll('\\', '/').replace(/^file:(?:\/\/[^/]*)?(?:\/(?=[a-z]:))?|^(?:\.\/)+/i, '');
}

/** The folder in which a tool ran. */
export class Checkout {
  /** Ends in `/`. Undefined if the report has no absolute path, or nothing shows where its root is. */
  readonly root: string | undefined;
  readonly #inText: RegExp | undefined;

  /** `declared` are folders that the report itself names as its root. */
  static find(paths: string[], { checkoutOf }: ReadOptions, declared: string[] = []): Checkout {
    const absolute = [...new Set(paths)].filter(isAbsolute);
    const roots = declared.map((folder) => pathOf(folder).replace(/\/?$/, '/'));
    return new Checkout(
      checkoutOf?.(absolute) ??
        roots.find((root) => root !== '/' && absolute.some((path) => path.startsWith(root))),
    );
  }

  /** The folder that holds all of these files, or the one above it if that is a folder such as `src`. */
  static guess(paths: string[]): Checkout {
    const [first = '', ...others] = [...new Set(paths)].filter(isAbsolute).sort();
    const last = others.at(-1);
    let root = first.slice(0, first.lastIndexOf('/') + 1);
    while (last && !last.startsWith(root)) root = root.replace(/[^/]*\/$/, '');
    // One file alone says nothing of its root, except by such a folder.
    const guess = last ? root.replace(LAST_SOURCE_FOLDER, '') : BEFORE_SOURCE_FOLDER.exec(root)?.[0];
    return new Checkout(guess && guess.length > 1 ? guess : undefined);
  }

  private constructor(root: string | undefined) {
    this.root = root;
    if (!root || root === '/') return;
    const spellings = [root, encodeURI(root), root.replaceAll('/', '\\')];
    const escaped = spellings.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.#inText = new RegExp(String.raw`(?<![\w./-])(?:file:/{0,3})?(?:${escaped.join('|')})`, 'g');
  }

  relative(path: string): string {
    return this.root && path.startsWith(this.root) ? path.slice(this.root.length) : path;
  }

  /** The text, with each path in it relative. */
  within(text: string): string {
    return this.#inText ? text.replace(this.#inText, '') : text;
  }
}
