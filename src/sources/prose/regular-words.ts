/**
 * Tests a document's title and introduction for keywords. The tests are for regular documents: those that are one
 * list, one table or one series of sections. These keywords are kept out of `words.ts`, because changing that file
 * means retraining the neural network that splits other documents.
 */
import { plainWords } from '../title.ts';
import { BIT, findHints, isNameFor, namesActionsOnly, splitTerms } from './words.ts';

/**
 * Matches the text after a noun such as "Notes", if that noun is the title's subject. So the pattern accepts "Notes
 * from Monday", but not "Notes field drops text".
 */
const ENDS_PHRASE = String.raw`(?:\P{L}*$|\s*[:(,.–—\d-]| (?:list|that|found|from|in|for|of|on|to|with|i|we|before|after|seen|left|reported|below)\b)`;
const LIST_NOUN = new RegExp(
  String.raw`\b(?:findings|issues|bugs|bug reports|problems|defects|faults|fixes|things|items|tasks|tickets|ideas|requests|improvements|feedback|snags|to[- ]?dos?|backlog|wish ?list|punch list|to fix)${ENDS_PHRASE}`,
  'iu',
);
const OCCASION = new RegExp(
  String.raw`\b(?:notes|list|review|audit|test(?:s|ing)?|qa|sprint|release|round|pass|walk-?through|triage|week|session|q[1-4]|\p{L}*day|20\d\d)${ENDS_PHRASE}`,
  'iu',
);
const OTHER_TITLE =
  /\b(?:meeting|agenda|stand-?up|retro(?:spective)?|post-?mortem|committee|council|(?:weekly|daily|team) sync|change ?log|release notes|what.s new|how to)\b|\bminutes(?:$|[,:]| [-–—\d]| of\b)|\b(?:readme|faq|guide|manual|tutorial|handbook|documentation|policy)\W*$/i;
const OTHER_INTRODUCTION =
  /\b(?:present|participants|attendees|apologies):|\bminutes of the\b|^(?:\S+ is )?an? (?:\S+ ){0,4}(?:tool|library|framework|package|plugin|cli|program|module|service|app|application)\b/i;
const MANUAL_SECTION =
  /^(?:install(?:ation|ing)?|set ?up|getting started|quick ?start|requirements|prerequisites|configuration|features|development|licen[sc]e|contribut\w+|credits|acknowledge?ments|support|contact|faq|troubleshooting|(?:table of )?contents|see also|further reading|any other business|next meeting|matters arising|(?:running|building|using|installing|deploying) (?:the |from |with )?\S+|(?:how (?:to|it|do|does|can)|what (?:i|we|it|is|should|went)|why (?:this|it|we|use)|my) .*)\W*$/i;
/**
 * Groups of keywords. The name of a section, such as "Summary", uses words from only one group. A text that mixes two
 * groups, such as "Broken links", is a finding's title.
 */
const SECTION_NAMES = [
  BIT.part | BIT.steps,
  BIT.summary | BIT.context | BIT.review,
  BIT.findings | BIT.severity | BIT.advice | BIT.action,
  BIT.action | BIT.plan,
  BIT.severity | BIT.plan,
  BIT.praise,
  BIT.done,
  BIT.meeting,
];
const VERB = /\S (?:is|are|was|were|has|have|can|will|should|\p{Ll}{2,}[^\Wsu]s) \S/u;
/** Matches a title that starts with a word which can be a verb or a noun, as in "Test results" and "Support inbox". */
const NOUN_OR_VERB = /^\W*(?:test|review|document|support|build|setup|research|run|check|update|schedule)\b/i;
const STEP =
  /^(?:open|go|click|tap|press|select|choose|log|sign|enter|type|see|observe|notice|navigate|visit|scroll|wait|launch)\b/i;

/** Whether a title is only the name of a section, such as "Summary", "Steps to reproduce" or "Getting started". */
export function isSectionName(title: string): boolean {
  if (title.length > 60) return false;
  const words = plainWords(title);
  const isTask = (findHints(words) & BIT.command) !== 0 && splitTerms(words).length > 2;
  return MANUAL_SECTION.test(words) || (!isTask && SECTION_NAMES.some((bits) => isNameFor(bits, words)));
}

/** Whether a text promises several findings, as "Known bugs" and "Things to fix before the launch" do. */
export function announcesFindings(text: string): boolean {
  return (
    LIST_NOUN.test(text) ||
    namesActionsOnly(text, findHints(text)) ||
    isNameFor(BIT.findings | BIT.advice, text)
  );
}

/** Returns true if a title belongs to a document that is not a list of findings, such as minutes or a manual. */
export function namesOtherDocument(title: string): boolean {
  const isForeignMeeting = /(?![a-z])\p{L}/iu.test(title) && (findHints(title) & BIT.meeting) !== 0;
  return OTHER_TITLE.test(title) || isNameFor(BIT.meeting, title) || isForeignMeeting;
}

/** Returns true if a paragraph is a typical opening of minutes (who attended) or of a README (what the program is). */
export function opensOtherDocument(text: string): boolean {
  return OTHER_INTRODUCTION.test(text);
}

/** Returns true if the text has a word that suggests something is broken, such as "fails" or "not". */
export function statesFault(text: string): boolean {
  return (findHints(text) & BIT.fault) !== 0;
}

/** Returns true if a text describes work to do, such as a fault ("The export fails") or a wish ("Add dark mode"). */
export function statesProblem(text: string): boolean {
  if (
    statesFault(text) ||
    /^\W*(?:bug|issue|problem|feature)(?: report| request)?(?:[:\]]| [-–—]) /i.test(text)
  )
    return true;
  const isCommand = (findHints(text) & BIT.command) !== 0 && !NOUN_OR_VERB.test(text);
  return !OCCASION.test(text) && (isCommand || VERB.test(text));
}

/** Whether a name says what kind of finding follows it, as in "Bug: the menu flickers". */
export function namesKind(name: string): boolean {
  return /^\W*(?:bug|issue|fix|change|suggestion)\W*$/i.test(name);
}

export function recordsDecision(text: string): boolean {
  return /^(?:decision|decided|agreed):|\b(?:we|was|board|group) (?:agreed|decided|discussed|voted)\b/i.test(
    text.slice(0, 400),
  );
}

/** Returns true for a title that suggests several items, such as "Known bugs" or "Sprint 4", and states no problem. */
export function namesCollection(title: string): boolean {
  return (announcesFindings(title) || OCCASION.test(title)) && !statesProblem(title);
}

/** Returns true if a title could name a single problem. A title of one or two words is more often a product's name. */
export function mayNameOneProblem(title: string): boolean {
  return (splitTerms(title.slice(0, 200)).length > 2 || /\bbug\b/i.test(title)) && !namesCollection(title);
}

export function readsAsStep(words: string): boolean {
  return STEP.test(words);
}
