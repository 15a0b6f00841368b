import { decode } from './decode.ts';
import { readProse } from './prose/read-prose.ts';
import type { Contents, ReadOptions, Source } from './reading.ts';

const ONLY_A_HEADING = /^#{1,6} [^\n]*$/;

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  const text = decode(source, options);
  if (options.mayBeEmpty && ONLY_A_HEADING.test(text.trim())) {
    const leftovers = [{ place: 'the heading', text: text.trim() }];
    return { findings: [], leftovers, notes: ['It has a heading and no item.'], doubts: [] };
  }
  return readProse(text, source, options);
}
