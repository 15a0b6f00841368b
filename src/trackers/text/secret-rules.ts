/**
 * Runs secretlint's recommended rules directly. secretlint's own `lintSource` is avoided for two reasons: it keeps
 * profiling data for every text until the process ends, and it obeys `secretlint-disable` in untrusted text. The build
 * bundles the rules into this file, because their package declares that it needs Node.js 22, although they run on 20.
 */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

type Context = Parameters<(typeof rules)[number]['create']>[0];

export interface Report {
  /** The rule's name, such as `github`. */
  rule: string;
  text: string;
}

/** These rules are skipped: `gcp` reads files from the disk, and `filter-comments` finds no secrets. */
const UNUSED = new Set(['gcp', 'filter-comments']);

let found: { rule: string; range: [number, number] }[] = [];

const handlers = rules.flatMap(({ meta, create }) => {
  const rule = meta.id.replace('@secretlint/secretlint-rule-', '');
  const context = {
    createTranslator: () => () => ({}),
    report: ({ range }: { range: [number, number] }): void => void found.push({ rule, range }),
  };
  return UNUSED.has(rule) ? [] : [create(context as unknown as Context, {})];
});

export function runSecretlint(content: string): Report[] {
  found = [];
  for (const handler of handlers) handler.file?.({ content, ext: '', contentType: 'text' } as never);
  return found.map(({ rule, range }) => ({ rule, text: content.slice(...range) }));
}
