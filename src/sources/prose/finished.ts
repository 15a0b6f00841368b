/**
 * Detects a section, list item or table row that is marked as done. These are fixed rules. The neural network that
 * scores the rest of the document cannot overrule them.
 */
import { matchFields } from '../fields.ts';
import { isContainer, isHeaded, listParts, type Part } from './part.ts';
import { splitCells } from './tokens.ts';

const DONE = String.raw`(?:fixed|resolved|done|completed?|closed|implemented|remediated|addressed|won.?t ?(?:fix|do)|false positive|not an? (?:bug|issue)|duplicate(?= of| ?[)\]]|$)|erledigt|behoben|corrigée?|résolue?|corregid[oa]|resuelt[oa]|completad[oa]|hecho|corrigid[oa]|resolvid[oa]|concluíd[oa]|feito|исправлен[оа]?|решен[оа]?|выполнен[оа]?|已修复|已解决|已完成|已处理|[対修][応正]済み?|解決済み?|完了|완료|해결됨?)(?![\p{L}-])`;
const TICK = '[✅✔☑✓]\\ufe0f?';
/**
 * Matches what may follow a word such as "Fixed": nothing, or when or how it was done, as in "Fixed in 2.1". That
 * rules out "Fixed width is too narrow".
 */
const ENDS = String.raw`(?=\s*(?:$|[^\p{L}\s]|\d|(?:in|on|by|via|at|as|with|and|since|em|en|el|am|v\d)\b))`;
const IN_TITLE = new RegExp(
  [
    `${TICK} ?[[(]?${DONE}${ENDS}`,
    `${DONE} ?${TICK}`,
    `[[(【（]${DONE}${ENDS}`,
    `(?:\\s(?:[-–—→]+|//)|[:：]) ?${DONE}(?:[.!]?$| (?:in|on) \\S*\\d| ?\\()`,
    `^\\P{L}{0,4}${DONE} ?(?:[:：]|[-–—] )`,
  ].join('|'),
  'iu',
);
/** Matches a final "DONE" in capitals, except after a word such as "as" or "to", as in "Cannot mark a task as DONE". */
const IN_CAPITALS =
  /(?:^|(?<!\b(?:as|to|in|from|on|says|shows|stays|not))\s)(?:FIXED|RESOLVED|DONE|COMPLETED)\W*$/;
const NAMES_DONE_WORK = new RegExp(
  `^\\P{L}*(?:(?:recent(?:ly)?|already|previously|verified|as|critical|issues|bugs|items|findings) ){0,3}${DONE}(?: (?:issues|bugs|items|tasks|findings|work|(?:in|since|this|during) .*))?(?: ?\\(.*\\))?\\P{L}*$`,
  'iu',
);
const AS_VALUE = new RegExp(`^\\P{L}{0,6}(?:fully |already |appears )?${DONE}|^${TICK}\\P{L}*$`, 'iu');
/**
 * Matches a sentence that starts with a word such as "Fixed". In quotation marks the word is only a label, and does not
 * match.
 */
const AS_SENTENCE = new RegExp(`^[^\\p{L}"'“‘«]{0,6}${DONE}${ENDS}`, 'iu');
/**
 * Matches a sentence such as "Closed on Sundays", which only looks like a status. It names no version, date, commit or
 * branch, so it describes the problem and not a fix.
 */
const NAMES_NO_OCCASION = new RegExp(
  String.raw`^\P{L}*(?:${DONE} (?:in|on|at|as)|complete \p{L}+) (?!.{0,60}(?:\d|\b(?:commit|pr|pull|branch|main|master|head|upstream|release|version|patch|fix|dup|won)))`,
  'iu',
);
const STATUS =
  /(?:^|[|·—,;.-]) *(?:status|state|resolution|estado|statut|статус|状态|状態|ステータス|상태) ?[:：|] *([^|·]+)/iu;
const PARTLY =
  /partial|partly|mostly|not (?:yet )?(?:fixed|resolved|done|completed?|implemented)|\bbut\b|\bstill\b|parcial|частично|部分|一部/i;
const STRUCK = /^[^\p{L}~]{0,12}(?:~~[^~]{4,}~~|<(?:s|del)>)/u;
const MAY_SAY_DONE = new RegExp(`${DONE}|${TICK}|~~|<(?:s|del)>`, 'iu');

const plain = (text: string): string =>
  text
    .slice(0, 300)
    .replace(/[*`]|__/g, '')
    .trim();

export function isFinished(part: Part): boolean {
  if (part.task) return part.task === 'done' || STRUCK.test(part.words);
  // In a file with only one section, that section's heading is the document's title.
  const isOneSection =
    part.kind === 'document' &&
    part.level > 0 &&
    listParts(part).every((inner) => !isContainer(inner) && !isHeaded(inner));
  if (isContainer(part) || (part.kind === 'document' && !isOneSection)) return false;
  if (part.kind === 'row') return rowIsFinished(part);
  if (part.kind === 'field' && !/^(?:title|bug|issue)$/i.test(part.name ?? '')) return false;
  if (MAY_SAY_DONE.test(part.words.slice(0, 300))) {
    const title = plain(part.words);
    const isStatusLine = STATUS.exec(title)?.index === 0;
    const tag = IN_TITLE.exec(title) ?? (/\p{Ll}/u.test(title) ? IN_CAPITALS.exec(title) : null);
    const around = tag && title.slice(Math.max(0, tag.index - 12), tag.index + tag[0].length + 25);
    if (STRUCK.test(title) || (around && !isStatusLine && !PARTLY.test(around))) return true;
    if (part.children.length > 0 && !part.number && NAMES_DONE_WORK.test(title)) return true;
  }
  return part.children.some((child) => statesDone(child, 3));
}

/**
 * Returns true if the part says that the work is done. Examples are the field "Status: Resolved" and a paragraph that
 * starts with "Fixed in 2.1".
 */
function statesDone(part: Part, depth: number): boolean {
  if (isContainer(part))
    return part.children.length < 15 && part.children.some((child) => statesDone(child, 0));
  if (part.kind === 'heading' || part.kind === 'signpost' || part.kind === 'bold' || part.task) return false;
  if (MAY_SAY_DONE.test(part.words.slice(0, 300))) {
    const text = plain(part.kind === 'field' ? `${part.name}: ${part.words}` : part.words);
    const value = STATUS.exec(text)?.[1]?.trim();
    const isOwnField = part.kind !== 'item' && part.kind !== 'row' ? true : STATUS.exec(text)?.index === 0;
    if (value && isOwnField) return AS_VALUE.test(value) && !PARTLY.test(value);
    const isNote = part.kind === 'paragraph' || part.kind === 'lead' || part.kind === 'field';
    if (isNote && AS_SENTENCE.test(text) && !PARTLY.test(text) && !NAMES_NO_OCCASION.test(text)) return true;
  }
  return (
    depth > 0 &&
    part.kind === 'field' &&
    part.children.some((child) => child.kind === 'paragraph' && statesDone(child, depth - 1))
  );
}

function rowIsFinished(row: Part): boolean {
  if (!MAY_SAY_DONE.test(row.words.slice(0, 2000))) return false;
  const fields = matchFields(splitCells(row.parent?.words ?? ''), { lenient: true });
  return splitCells(row.words).some((cell, at) => {
    const text = plain(cell);
    if (PARTLY.test(text)) return false;
    return fields[at] === 'state'
      ? AS_VALUE.test(text)
      : STRUCK.test(text) || (text.length < 200 && IN_TITLE.test(text));
  });
}

const DISMISSES =
  /\bno (?:action|change|fix)s? (?:is )?(?:needed|required|necessary)|\bnot an? (?:real |actual )?(?:issue|bug|problem|vulnerability)|\bno issues? (?:here|found)|\balready (?:fixed|resolved|good|correct|handled)|\bas intended|false (?:positive|alarm)|\b(?:status|applied|verdict|result|estado|状态)\W{1,6}(?:✅|good|pass|ok\b)|无需(?:修|处理)/i;
const ALL_DONE =
  /\ball\b.{0,50}\b(?:been|are|were|now|issues|findings|bugs|items) (?:\w+ )?(?:fixed|resolved|addressed|remediated)|\bfixes applied\b|(?:全部|均|所有.{0,10})已(?:修复|解决)/i;

/**
 * Returns true if a line suggests that a finding needs no work, as "no action needed" does. That is too uncertain to
 * leave the finding out, so the user is only asked to check it.
 */
export function dismisses(line: string): boolean {
  return DISMISSES.test(line);
}

/**
 * Returns true if a sentence says only that nothing needs to be done. "It does not work as intended" does not count.
 */
export function isDismissal(sentence: string): boolean {
  const at = sentence.search(DISMISSES);
  return (
    at >= 0 &&
    /^\W*(?:(?:this|it|that|is|was|an?|works|working|probably|likely|status)\W+)*$/i.test(
      sentence.slice(0, at),
    )
  );
}

export function saysAllIsDone(line: string): boolean {
  return (
    ALL_DONE.test(line) && !/\b(?:once|after|until|when|if|should|must|before|ensure|not)\b|\[ \]/i.test(line)
  );
}
