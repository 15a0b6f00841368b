/** Chooses a title that says what is wrong, even if the finding's first line does not. */
import { makeTitle } from '../title.ts';
import { isRule, type Lines } from './lines.ts';
import { listParts, type Part } from './part.ts';
import { BIT, isNameFor, isPartName, isSeverity, splitTerms } from './words.ts';

/** Matches generic titles such as "Bug report", which say nothing about the problem. */
const GENERIC =
  /^\P{L}*(?:(?:github|gitlab|upstream|new|known|draft|the) )*(?:bug|issue|problem|error|defect|feature|incident)s?(?: (?:report|request|draft|template|description|summary|details|ticket))*\P{L}*$|^\P{L}*(?:fehlerbericht|rapport de bug|reporte de (?:bug|error)|relatório de bug|баг-репорт|bug ?报告|问题报告|バグ報告|버그 리포트)\P{L}*$/iu;
const PLACE = /`?[\w./-]*\w\.[a-z]{1,5}\b[:#L\d,–-]*`?|\b(?:lines?|l) ?\d[\d,–-]*|\b(?:in|at|and|file)\b/gi;

/**
 * Returns the title for a section, a list item or another part of a document. `words` is the part's opening line
 * without its bullet or `#`. `body` holds the following lines that are not code.
 */
export function titleOfPart(part: Part, words: string, body: string[], lines: Lines): string {
  if (part.kind === 'document' && (!words || GENERIC.test(words))) {
    // Plain text has its title in its first line.
    const [first] = part.children;
    const isTitled =
      !words &&
      first &&
      first.kind !== 'field' &&
      first.kind !== 'heading' &&
      !GENERIC.test(first.words) &&
      !isPartName(first.words);
    return (isTitled ? '' : statedTitle(part, lines)) || firstSentence(body) || makeTitle(words);
  }
  const isHeading = part.kind === 'heading' || part.kind === 'document';
  const title = makeTitle(
    isHeading
      ? words
      : extractBoldLead(joinWrappedLines(words, part.kind === 'label' || part.kind === 'bold' ? [] : body)),
  );
  const needsMore =
    !title ||
    (GENERIC.test(title) && !part.number) ||
    isOnlyPlace(title) ||
    (/[:：]$/.test(words) && / (?:will|to|should|must)$/.test(title));
  if (!needsMore) return title;
  const more = statedTitle(part, lines) || firstSentence(body);
  return title && more && !GENERIC.test(title)
    ? makeTitle(`${title}${isOnlyPlace(title) ? ':' : ''} ${more}`)
    : more || title;
}

/**
 * Returns the value of a "Title" field or section. The second choice is the first subheading, unless that is a name
 * such as "Steps". The last choice is a field or section such as "Summary" or "Problem".
 */
function statedTitle(part: Part, { all }: Lines): string {
  const parts = listParts(part).slice(1, 40);
  const nameOf = ({ name, words }: Part): string => makeTitle(name ?? words);
  const named = (pattern: RegExp): string | undefined => {
    const found = parts.find((inner) => pattern.test(nameOf(inner)));
    if (found?.kind === 'field') return makeTitle(found.words);
    if (found?.name) return makeTitle(found.words.replace(/^[^:：]*[:：][*_]*/, ''));
    return found && firstSentence(all.slice(found.next, found.to));
  };
  const subheading = parts.find(({ kind }) => kind === 'heading');
  const isTitle =
    subheading &&
    splitTerms(subheading.words).length > 2 &&
    !isNameFor(BIT.part | BIT.steps | BIT.summary | BIT.context | BIT.findings, subheading.words);
  return (
    named(/^\P{L}*(?:(?:issue|bug|suggested) )?(?:title|subject|titel|titre|título|标题|タイトル|제목)$/iu) ||
    (isTitle ? makeTitle(subheading.words) : '') ||
    named(/^\P{L}*(?:(?:issue|bug|problem) )?(?:summary|description|describe the bug)$/iu) ||
    named(/^\P{L}*(?:problem|issue)$/iu) ||
    ''
  );
}

/** Joins a sentence that was wrapped over several lines. */
function joinWrappedLines(first: string, rest: string[]): string {
  let sentence = first;
  for (const line of rest) {
    const breaksOff =
      sentence.length >= 50 || / (?:will|to|the|a|an|and|of|in|is|should|that|with|for)$/.test(sentence);
    if (
      !breaksOff ||
      sentence.length > 250 ||
      /[.!?:*]$/.test(sentence) ||
      !/^\s*\p{Ll}+(?![:\p{L}])/u.test(line)
    )
      break;
    sentence += ` ${line.trim()}`;
  }
  return sentence;
}

/**
 * Returns "Title" for a line such as "**Title** - more". Returns the whole line if the bold words are only a tag, a
 * field's name or a code location.
 */
function extractBoldLead(words: string): string {
  const [, tag = '', lead = '', after = ''] =
    /^(\[\w+\] )?\*\*([^*]{1,200})\*\*(\s*[-–—:.(]|\s+\p{Lu}|)/u.exec(words) ?? [];
  const isTitle =
    (after || /[.:]$/.test(lead)) &&
    lead.trim().includes(' ') &&
    !isPartName(lead) &&
    !isNameFor(BIT.severity | BIT.action | BIT.plan, lead) &&
    !isOnlyPlace(lead);
  return isTitle ? tag + lead.replace(/[.:]$/, '') : words;
}

function isOnlyPlace(title: string): boolean {
  return (
    /\w\.[a-z]|\bl(?:ines?)? ?\d/i.test(title) &&
    title.length < 120 &&
    /\p{L}/u.test(title) &&
    !/\p{L}/u.test(title.replace(PLACE, ''))
  );
}

/** Returns the first line that is neither a section's name nor a field such as "Severity: high". */
function firstSentence(lines: string[]): string {
  let fallback = '';
  for (const [at, line] of lines.slice(0, 200).entries()) {
    const words = line.slice(0, 2000).replace(/^\s*(?:#{1,6}|[-*+•>]|\d+[.)])\s+(?:\[[ xX]\] )?/, '');
    const isName =
      isNameFor(BIT.part | BIT.steps | BIT.summary | BIT.context, words) &&
      (at < lines.length - 1 || words !== line);
    const title =
      isRule(line) || isName || /^\s*(?:```|~~~)/.test(line)
        ? ''
        : makeTitle(joinWrappedLines(words, lines.slice(at + 1, at + 5)));
    const [, name = '', value = ''] = /^([^:：]{1,30})[:：] ?(.+)$/.exec(title) ?? [];
    const isFact =
      GENERIC.test(title) ||
      (isNameFor(BIT.part | BIT.steps | BIT.context, name) &&
        (isSeverity(value) || splitTerms(value).length < 4));
    if (title && !isFact) return title;
    fallback ||= title;
  }
  return fallback;
}
