/** Splits a text into normalised words, so that two texts can be compared. */
import { stemmer } from 'stemmer';

/**
 * Matches a word. Chinese and Japanese have no spaces, so each of their characters is a word. `2.17.1` and
 * `CVE-2021-44228` are one word each.
 */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+(?:[.-]\d[A-Za-z\d]*)*/gu;
/** Matches the same words as `WORD` in ASCII text, and is several times faster. */
const ASCII_WORD = /[A-Za-z\d]+(?:[.-]\d[A-Za-z\d]*)*/g;
const JOINT = /[.-]|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;

const FILLER = new Set(
  `a about after all also an and any are as at be because been before being but by can cannot could did do does doesn
  don during for from get gets got had has have i if in into is isn it its just me my no not of on once only or our s
  should so some t than that the their them then there these they this those to too us very was we were what when
  whenever where which while who why will with won would you your`.split(/\s+/),
);

/** Groups of words that mean the same in a bug report. Each word is replaced by the first of its group. */
const SYNONYMS = new Map(
  `fail failure break broken, wrong incorrect incorrectly, missing absent, empty blank, hang freeze stuck,
  slow slowly sluggish, show display, remove delete, upgrade update bump, truncate clip crop, click tap press,
  mobile phone, image picture photo, app application, twice double duplicate, startup launch, lose lost,
  compute calculate, reload refresh`
    .split(/,\s+/)
    .map((group) => group.split(' ').map(stemmer))
    .flatMap((stems) => stems.map((stem) => [stem, stems[0]])),
);

/** Words that describe what goes wrong. They are never the name of a component. */
const SYMPTOMS = new Set(
  `appear bad blank block corrupt crash cut die disappear discard drop duplicate error exit expire fail forget give
  hang hidden ignore invalid leak lose missing omit open overflow overlap raise refuse reject return show skip slow
  stall stop throw truncate unresponsive vanish wrong`
    .split(/\s+/)
    .flatMap(stemWord),
);

export const isSymptom = (term: string): boolean => SYMPTOMS.has(term);

export function splitWords(text: string): string[] {
  return (/[\u0080-\uffff]/.test(text) ? text.normalize().match(WORD) : text.match(ASCII_WORD)) ?? [];
}

/**
 * Returns the search terms of a word, which are word stems. A filler word such as "the" has none. `readTimeouts` has
 * three: the stems of "readTimeouts", "read" and "timeouts".
 */
export function stemWord(word: string): string[] {
  const parts = word.split(JOINT);
  return (parts.length > 1 ? [word, ...parts] : parts)
    .filter((part) => !FILLER.has(part.toLowerCase()))
    .map(stemmer)
    .map((stem) => SYNONYMS.get(stem) ?? stem);
}

export const extractTerms = (text: string): Set<string> => new Set(splitWords(text).flatMap(stemWord));

/** Returns the fraction of terms that two texts have in common, from 0 to 1. */
export function shareOfTerms(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((term) => b.has(term)).length;
  return shared && (2 * shared) / (a.size + b.size);
}
