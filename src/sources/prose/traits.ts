/**
 * Defines the traits: the things that are measured about each part of a document, such as a section or a list item.
 * They are the input of the neural network that decides which parts are findings. `evidence.ts` adds the same
 * measurements of the surrounding parts.
 */

import type { Facts } from './facts.ts';
import { PLACE } from './gather-facts.ts';
import { isHeaded, type Kind } from './part.ts';
import { BIT, HINTS, namesActionsOnly } from './words.ts';

type Trait = (facts: Facts) => number | boolean;

const is =
  (...kinds: Kind[]): Trait =>
  ({ part }) =>
    kinds.includes(part.kind);

const countMembers =
  (test: (member: Facts) => unknown): Trait =>
  ({ members }) =>
    members.reduce((count, member) => count + Number(Boolean(test(member))), 0);

/** Counts matching fields up to two levels down, because fields and labels may be nested in one another. */
const countFields =
  (test: (field: Facts) => unknown): Trait =>
  ({ members }) =>
    members.reduce(
      (count, member) =>
        count +
        (test(member) ? 1 : 0) +
        (member.part.kind === 'item' || isHeaded(member.part) ? 0 : member.members.filter(test).length),
      0,
    );

/**
 * Builds a test that matches a section or field by its short title. `these` are the kinds of keyword to look for in
 * the title. `those` are the kinds that rule the title out.
 */
const names =
  (these: number, those: number): Trait =>
  ({ part, title }) =>
    (part.children.length > 0 || part.name !== undefined) &&
    title.terms.length < 9 &&
    (title.hints & these) !== 0 &&
    !(title.hints & those);

export const TRAITS: Record<string, Trait> = {
  document: is('document'),
  heading: is('heading'),
  signpost: is('signpost'),
  bold: is('bold'),
  label: is('label'),
  field: is('field'),
  lead: is('lead'),
  list: is('list'),
  item: is('item'),
  table: is('table'),
  row: is('row'),
  paragraph: is('paragraph'),
  line: is('line'),
  headed: ({ part }) => isHeaded(part),
  headingLevel: ({ part }) => (part.kind === 'heading' || part.kind === 'document' ? part.level : 0),
  numbered: ({ part }) =>
    part.number !== undefined ||
    (part.kind === 'row' && /^\|? *\**#?[A-Z]{0,6}-?\d+\**\.? *\|/.test(part.words)),
  identifier: ({ part }) => /\p{L}/u.test(part.number ?? '') || /^[|*[ ]*[A-Z]{1,6}-?\d/.test(part.words),
  openTask: ({ part }) => part.task === 'open',
  finished: ({ isFinished }) => isFinished,
  dismissed: ({ isDismissed }) => isDismissed,
  boldLead: ({ part }) => part.words.startsWith('**'),
  named: ({ part }) => part.name !== undefined,
  partName: ({ title }) => title.isPartName,
  namesakes: ({ title }) => (title.words ? title.uses - 1 : 0),
  titleWords: ({ title }) => title.terms.length,
  openingLength: ({ part }) => part.words.length,
  endsInColon: ({ part }) => /[:：]\**$/.test(part.words.slice(-4)),
  endsInStop: ({ part }) => /[.。]\**$/.test(part.words.slice(-4)),
  asks: ({ part }) => /[?？]\**$/.test(part.words.slice(-4)),
  capitals: ({ title }) => /\p{Lu}{3}/u.test(title.words) && !/\p{Ll}/u.test(title.words),
  codeInTitle: ({ title }) => title.words.includes('`'),
  placeInTitle: ({ title }) => PLACE.test(`${title.words}\``),
  figure: ({ part }) => /\d ?%|\d\/(?:5|10|100)\b|[:|]\W*\d+\W*$|\(\d+\)/.test(part.words.slice(0, 200)),
  time: ({ part }) => /\b\d\d?:\d\d\b|\b20\d\d[-/.]\d/.test(part.words.slice(0, 60)),
  link: ({ part }) => /\]\(|https?:/.test(part.words.slice(0, 200)),
  quote: ({ part }) => part.words.startsWith('>'),
  person: ({ part }) => /(?:^|[\s(])@\w|\b[A-Z][a-z]+ (?:will|to) [a-z]/.test(part.words.slice(0, 200)),
  lines: ({ part }) => part.to - part.from,
  places: ({ places }) => places,
  codeLines: ({ codeLines }) => codeLines,
  members: ({ members }) => members.length,
  headedMembers: countMembers(({ part }) => isHeaded(part)),
  numberedHeadedMembers: countMembers((member) => isHeaded(member.part) && member.part.number),
  itemMembers: countMembers(({ part }) => part.kind === 'item' || part.kind === 'row'),
  paragraphs: countMembers(({ part }) => part.kind === 'paragraph'),
  opensWithHeading: ({ part }) => part.children[0]?.kind === 'heading',
  /**
   * True if every subheading also appears in other sections, as "Steps" would. This detects a template in any
   * language.
   */
  followsTemplate: ({ members }) => {
    const headed = members.filter(({ part }) => isHeaded(part));
    return headed.length > 1 && headed.every(({ title }) => title.uses > 1);
  },
  seriesLength: ({ series }) => (series ? series.parts.length - 1 : 0),
  opensWithProse: ({ part }) => part.children[0]?.kind === 'paragraph',
  opensWithField: ({ members }) => members[0]?.title.isPartName ?? false,
  partFields: countFields(({ title }) => title.isPartName),
  stepsFields: countFields(({ title }) => title.hints & BIT.steps && title.terms.length < 6),
  repeatedFields: countFields(({ title }) => title.uses > 1),
  severityFields: countFields(
    ({ title, textHints }) => title.isPartName && textHints & (BIT.severity | BIT.light),
  ),
  namesFindings: names(BIT.findings | BIT.severity | BIT.light, BIT.done | BIT.praise | BIT.summary),
  namesActions: names(BIT.action, BIT.done),
  onlyNamesActions: ({ title }) => namesActionsOnly(title.words, title.hints),
  namesAdvice: names(BIT.advice, BIT.done),
  namesContext: names(
    BIT.summary | BIT.context | BIT.praise | BIT.done | BIT.tick,
    BIT.findings | BIT.action | BIT.advice | BIT.fault,
  ),
  /**
   * True for a titled block that has at least two of these three: a number, fields, and a code location such as
   * `app.ts:12`. Most findings of a code review look like that.
   */
  fullFinding: (facts) =>
    (isHeaded(facts.part) || facts.part.words.startsWith('**')) &&
    !facts.title.isPartName &&
    !facts.members.some((member) => isHeaded(member.part) && !member.title.isPartName) &&
    Number(facts.part.number !== undefined) +
      Number(facts.places > 0) +
      Number(facts.members.some(({ title }) => title.isPartName)) >
      1,
  complains: ({ textHints }) =>
    Number((textHints & (BIT.fault | BIT.demand | BIT.command | BIT.cross)) !== 0) *
    Number(!(textHints & BIT.tick)),
  echoOfEarlier: ({ echoOfEarlier }) => echoOfEarlier,
  echoOfLater: ({ echoOfLater }) => echoOfLater,
  ...Object.fromEntries(
    HINTS.filter((hint) => hint !== 'filler').map((hint): [string, Trait] => [
      `${hint}InTitle`,
      ({ title }) => (title.hints & BIT[hint]) !== 0,
    ]),
  ),
  ...Object.fromEntries(
    (['fault', 'demand', 'command', 'praise', 'done', 'severity', 'tick', 'cross'] as const).map(
      (hint): [string, Trait] => [`${hint}InText`, ({ textHints }) => (textHints & BIT[hint]) !== 0],
    ),
  ),
};
