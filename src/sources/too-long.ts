/** No tracker shows megabytes of text as one issue, and comparing such a finding with others would take gigabytes of memory. */
import { OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import { nameOf, type ReadFinding, type Source } from './reading.ts';

/** Spaces and entities make a page's text longer than it reads, so it is refused unread only at this many times the limit. */
const MARGIN = 4;

export function refuseLongFinding(finding: ReadFinding, source: Source): void {
  const { title, text, id, type, priority, milestone, labels, assignees = [], place } = finding;
  const values = [title, text, id, type, priority, milestone, ...labels, ...assignees];
  if (values.reduce((sum, value = '') => sum + value.length, 0) > LIMITS.findingCharacters)
    throw tooLong(source, place ? `a finding at ${place}` : 'a finding');
}

/** Text between two tags is never split, and converting megabytes of it is slow, so a page is checked before it is read. */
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
  return new OncelyError(
    'too_large',
    `${nameOf(source)} has ${what} that is over the limit of ${LIMITS.findingCharacters.toLocaleString('en')} characters. Shorten it, and add the long text with --attach.`,
  );
}
