/**
 * Makes the paths in a tool's report relative to the repository's root, because absolute paths differ from one checkout
 * to the next.
 */
import type { ReadOptions } from './reading.ts';

const LAST_SOURCE_FOLDER = /(?<=\/)(?:src|lib|tests?)\/$/;
const BEFORE_SOURCE_FOLDER = /^.*\/(?=(?:src|lib|tests?)\/)/;

export const isAbsolute = (path: string): boolean => /^(?:[a-z]:)?\//i.test(path);

/** Converts a path or a file URI into a path with `/` as its separator. Any other URI is returned unchanged. */
export function normalisePath(written: string): string {
  if (/^(?!file:)[a-z][\w+.-]+:/i.test(written)) return written;
  const decoded = written.replace(/(?:%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
  );
  return decoded.replaceAll('\\', '/').replace(/^file:(?:\/\/[^/]*)?(?:\/(?=[a-z]:))?|^(?:\.\/)+/i, '');
}

/** The folder in which a tool ran. */
export class Checkout {
  /**
   * The root folder, ending in `/`. Undefined if the report has no absolute path, or if the root could not be found.
   */
  readonly root: string | undefined;
  readonly #inText: RegExp | undefined;

  /**
   * Finds the checkout on this machine that contains `paths`. If there is none, it tries `declared`, the folders that
   * the report itself names as its root.
   */
  static find(paths: string[], { checkoutOf }: ReadOptions, declared: string[] = []): Checkout {
    const absolute = [...new Set(paths)].filter(isAbsolute);
    const roots = declared.map((folder) => normalisePath(folder).replace(/\/?$/, '/'));
    return new Checkout(
      checkoutOf?.(absolute) ??
        roots.find((root) => root !== '/' && absolute.some((path) => path.startsWith(root))),
    );
  }

  /**
   * Guesses that the root is the deepest folder that contains all these files. If that folder has a name such as
   * `src`, its parent is used.
   */
  static guess(paths: string[]): Checkout {
    const [first = '', ...others] = [...new Set(paths)].filter(isAbsolute).sort();
    const last = others.at(-1);
    let root = first.slice(0, first.lastIndexOf('/') + 1);
    while (last && !last.startsWith(root)) root = root.replace(/[^/]*\/$/, '');
    // With only one file, the root can be guessed only from a folder such as `src` in its path.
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

  /** Returns the text with every path in it made relative. */
  within(text: string): string {
    return this.#inText ? text.replace(this.#inText, '') : text;
  }
}
