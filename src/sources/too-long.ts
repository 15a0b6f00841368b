/**
 * Refuses a finding with megabytes of text. No tracker could show it, and comparing it with others would take gigabytes
 * of memory.
 */
import type { OncelyError } from '../contracts/errors.ts';
import { LIMITS, tooMany } from '../contracts/limits.ts';
import { nameOf, type ReadFinding, type Source } from './reading.ts';

/**
 * Before a web page is converted, its text is refused only if it exceeds the limit by this factor. The margin is
 * needed because spaces and entities make HTML longer than the converted text.
 */
const MARGIN = 4;

export function refuseLongFinding(finding: ReadFinding, source: Source): void {
  const { title, text, id, type, priority, milestone, labels, assignees = [], place } = finding;
  const values = [title, text, id, type, priority, milestone, ...labels, ...assignees];
  if (values.reduce((sum, value = '') => sum + value.length, 0) > LIMITS.findingCharacters)
    throw tooLong(source, place ? `a finding at ${place}` : 'a finding');
}

/**
 * Checks a web page for overlong text before the slow conversion. Text between two tags always ends up in one finding.
 */
export function refuseLongTextOfPage(source: Source): void {
  const most = MARGIN * LIMITS.findingCharacters;
  if (source.bytes.length <= most) return;
  const html = new TextDecoder().decode(source.bytes);
  let textFrom = 0;
  for (const tag of html.matchAll(/<(script|style)\b.*?(?:<\/\1|$)|<!--.*?(?:-->|$)|<[^>]*|$/gis)) {
    if (tag.index - textFrom > most) throw tooLong(source, 'a paragraph');
    textFrom = tag.index + tag[0].length;
  }
}

function tooLong(source: Source, what: string): OncelyError {
  const advice = 'Shorten it, and add the long text with --attach.';
  return tooMany(`${nameOf(source)} has ${what} that`, LIMITS.findingCharacters, 'characters', advice);
}
