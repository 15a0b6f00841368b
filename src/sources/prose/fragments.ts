/** Detects a title that no person would give an issue: a fragment of a sentence, or a line that states no problem. */
import { isBlank, type Lines, trimmed } from './lines.ts';
import type { Part } from './part.ts';

/**
 * Builds a pattern for a text that ends in one of these words. It matches only lower case, because "Plan A" and
 * "Rename Save As" are complete titles.
 */
const endingIn = (words: string): RegExp => new RegExp(`(?:^| )(?:${words.replaceAll(' ', '|')})$`);

const NEVER_LAST = endingIn(
  'a an the my our your their its every and or but nor because if unless whether although whereas when which whose than via such including e\\.g\\. i\\.e\\. und oder dass weil wird soll eine et ou avec que para por и что',
);
const AUXILIARY = endingIn(
  "(?:will shall would should must can cannot could might is are was were has have had does be been needs wants)(?:n['’]t)?(?:\\snot \\salso)? won['’]t can['’]t may",
);
const PREPOSITION = endingIn(
  'of to for with from at by into onto about as like between during without after until',
);
const PARTICLE = endingIn('in on');
/** Matches complete sentences that end in a verb or a preposition, such as "Export works but import does not". */
const MAY_END_EARLY =
  /\b(?:but|than|as|though|while|what|which|who|where|how|why|nothing|nowhere|hard|easy|impossible)\b \S|\b(?:if|when) .+n['’]t$|\bnice to have$|\b(?:accounted|asked|paid|waited|searched) for$|\b(?:dealt|interacted) with$|\b(?:cannot|can.t|never|not) (?:be )?\w+ed to$|\b(?:trash|user|business) (?:can|needs)$|\b(?:and|or) after$/i;
const PHRASAL_VERB =
  /\b(?:log|sign|check|opt|zoom|fill|plug|built|bake|fade|slide|kick|dial|clock|drop|let|turn|switch|toggl|stay|left|leave|keep|kept|mov|go|carr|click|tap|power|pull|hand|com|is|are|so|always)(?:e|s|es|ing|ed|ged|ging|ped)?\b(?: \S+){0,3} (?:in|on)$/i;
const LEADS_IN = /\b(?:(?:the following|these)(?: \w+)?(?=:)|the following|as follows|includes?(?=:)):?$/i;
const STATES_NO_PROBLEM =
  /^\W*(?:none(?: yet| so far| found)?|nothing(?: yet| so far)?|n\/a|tb[dc]|etc|no (?:known |open )?(?:bugs|issues|problems|findings)(?: found)?)\W*$|^<?https?:\/\/\S+$|^\P{L}*positive(?::| [-–—] )|✅ ?(?:good|ok|pass(?:ed)?)$/iu;

/** Returns what is wrong with a title, such as "states no problem or task", or undefined if the title is fine. */
export function findFaultOfTitle(title: string, part: Part, lines: Lines): string | undefined {
  if (STATES_NO_PROBLEM.test(title)) return 'states no problem or task';
  if (isLeadIn(title, part, lines)) return 'only introduces what follows it';
  if (breaksOff(title) || isCutByWrapping(title, part, lines))
    return 'breaks off before the end of its sentence';
  return continuesSentence(title, part, lines) ? 'starts in the middle of a sentence' : undefined;
}

function breaksOff(text: string): boolean {
  if (/[,，、(]$/.test(text) || NEVER_LAST.test(text)) return true;
  if (PARTICLE.test(text)) return !PHRASAL_VERB.test(text) && !MAY_END_EARLY.test(text);
  return (AUXILIARY.test(text) || PREPOSITION.test(text)) && !MAY_END_EARLY.test(text);
}

/**
 * Returns true if the title only introduces other text. A title such as "Investigate the cache:" is fine if details
 * follow it.
 */
function isLeadIn(title: string, { words, from, next, to }: Part, lines: Lines): boolean {
  const hasColon = /[:：][*_]{0,2}$/.test(words.slice(-3));
  return LEADS_IN.test(hasColon ? `${title}:` : title) || (hasColon && trimmed(lines, from, to)[1] <= next);
}

/** Returns true if a line break cut the title short, as in "Export fails when the user" above "clicks twice". */
function isCutByWrapping(title: string, { kind, words, next, to }: Part, { all }: Lines): boolean {
  return (
    kind !== 'heading' &&
    title === words &&
    next < to &&
    /\b(?:when|if|because|that|while|and|but)(?: (?:the|an?))?(?: \w+)?$/.test(title) &&
    /^\s*\p{Ll}+(?![:\p{L}])/u.test(all[next]?.slice(0, 100) ?? '')
  );
}

function continuesSentence(title: string, { kind, from }: Part, { all, literal }: Lines): boolean {
  if (/^(?:and|or|but|because|which|so that|whereas) /.test(title)) return true;
  if (!/^\p{Ll}/u.test(title) || ['item', 'row', 'heading', 'document'].includes(kind)) return false;
  const above = isBlank(all[from - 1]) ? from - 2 : from - 1;
  return !literal[above] && breaksOff(all[above]?.slice(-200).trim() ?? '');
}
