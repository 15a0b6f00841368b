/**
 * Hand-set adjustments to the scores that the neural network gives a part of a document, such as a section. A positive
 * `holds` makes it more likely that the part has something to file. A positive `several` makes it more likely that the
 * part is split into several findings. Each adjustment is for a structure that almost always means the same thing, but
 * is too rare in the training data to be learned.
 */

import type { Facts } from './facts.ts';
import { areMinutes } from './gather-facts.ts';
import type { Scores } from './model.ts';
import { isContainer, isHeaded } from './part.ts';
import { isNamed } from './series.ts';
import { TRAITS } from './traits.ts';
import { BIT, isNameFor, namesActionsOnly } from './words.ts';

interface Prior extends Partial<Scores> {
  applies(facts: Facts, root: Facts): boolean;
}

/**
 * Matches one of 20 or more similar sections without subheadings. Together they must make up most of a document that
 * has a title such as "Known bugs".
 */
const isMainSeries = ({ series, part, members }: Facts, root: Facts): boolean =>
  (root.title.hints & (BIT.findings | BIT.action | BIT.advice)) !== 0 &&
  part.kind === 'heading' &&
  !members.some((member) => isHeaded(member.part)) &&
  series !== undefined &&
  series.parts.length >= 20 &&
  series.lines > 0.7 * (root.part.to - root.part.from);

const KIND = /^[*_]*(?:bug|defect|feature|finding|issue|problem|task|todo)[*_]*(?:$|[:：])/i;
/**
 * Matches a part that starts with its type, such as "Bug: the export fails". It does not match "Issue: #12", because a
 * single word after the colon is only a field's value.
 */
const opensWithKind = ({ part }: Facts): boolean =>
  part.kind !== 'label' && /\S \S/.test(part.words) && KIND.test(part.name ?? part.words);

/**
 * Matches a short document in which several lines start with a type, as in "Bug: the export fails". The rest may only
 * be plain paragraphs.
 */
const areTypedNotes = ({ members }: Facts): boolean =>
  members.length > 1 &&
  members.length < 20 &&
  members.every((member) => member.part.kind === 'paragraph' || opensWithKind(member)) &&
  members.filter(opensWithKind).length > 1;

export const PRIORS: Record<string, Prior> = {
  typedNotes: { applies: (facts, root) => facts === root && areTypedNotes(root), several: 15 },
  typedNote: {
    applies: (facts, root) => facts.parent === root && opensWithKind(facts) && areTypedNotes(root),
    holds: 8,
  },
  mainSeries: {
    applies: (facts, root) =>
      isMainSeries(facts, root) || facts.members.some((member) => isMainSeries(member, root)),
    holds: 4,
  },
  /**
   * A section that contains only subsections is probably several findings. That does not apply if the subsections
   * belong to one finding, as "Steps" and "Impact" do.
   */
  topic: {
    applies: (facts) =>
      facts.part.kind === 'heading' &&
      facts.members.length > 0 &&
      facts.members.every(({ part, title }) => part.kind === 'heading' && !title.isPartName) &&
      !TRAITS.followsTemplate?.(facts),
    several: 3,
  },
  /** A title with only prose and fields under it is probably one finding. Splitting it would lose the title. */
  titledText: {
    applies: ({ part, title, members }) =>
      isHeaded(part) &&
      !(title.hints & (BIT.findings | BIT.severity) || namesActionsOnly(title.words, title.hints)) &&
      members.length > 0 &&
      members.every((member) => member.part.kind === 'paragraph' || member.title.isPartName) &&
      members.every(
        (member) =>
          member.part.kind !== 'heading' && member.members.every(({ part }) => part.kind !== 'item'),
      ),
    several: -3,
  },
  /** A part that contains only fields, such as "Priority: high", is probably one finding. */
  onlyFields: {
    applies: ({ members }) =>
      members.length > 0 &&
      members.every(({ part, title }) => part.name !== undefined && title.isPartName && title.uses < 2),
    several: -4,
  },
  /** Numbered sections without subheadings, right under the document's title, are probably findings. */
  numberedTitles: {
    applies: ({ part, parent, title, members, series }, root) =>
      parent === root &&
      isHeaded(part) &&
      part.number !== undefined &&
      !areMinutes(root) &&
      !isNamed(title) &&
      members.length > 0 &&
      !members.some((member) => isHeaded(member.part) || member.part.kind === 'row') &&
      !series?.parts.slice(0, 20).some((other) => other.members.some((member) => isHeaded(member.part))),
    holds: 2,
  },
  /** A document with several "Title:" fields probably has several findings. */
  titleFields: {
    applies: ({ parent, members }) =>
      !parent && members.filter(({ part }) => /^title$/i.test(part.name ?? '')).length > 1,
    several: 4,
  },
  /** Running text with no structure at all is more often one report than a list. */
  onlyText: {
    applies: ({ parent, members }) => !parent && members.every(({ part }) => part.kind === 'paragraph'),
    several: -3,
  },
  /** A paragraph next to a list or a table is probably an introduction or a closing remark. */
  remark: {
    applies: ({ part, parent }) =>
      part.kind === 'paragraph' &&
      (parent?.children
        .slice(0, 50)
        .some(
          (other) => isContainer(other.part) || other.children.some((inner) => isContainer(inner.part)),
        ) ??
        false),
    holds: -3,
  },
  /** Meeting minutes may have a list of bugs as well as action items. */
  bugsInMinutes: {
    applies: (facts, root) =>
      areMinutes(root) &&
      !/mortem|incident|outage/i.test(root.title.words) &&
      [facts, facts.parent, facts.parent?.parent].some(
        (outer) =>
          outer &&
          outer !== root &&
          outer.part.kind === 'heading' &&
          /^\W*(?:\w+ )?(?:bugs|problems|defects)\b/i.test(outer.title.words),
      ),
    holds: 2,
  },
  /** A document with the sections of a bug report, such as "Steps", is probably one finding. */
  report: {
    applies: ({ parent, members }) => {
      const names = members.filter(
        ({ part, title }) => title.isPartName && part.kind !== 'field' && part.kind !== 'item',
      );
      return (
        !parent &&
        new Set(names.map(({ title }) => title)).size > 2 &&
        names.some(({ title }) => title.hints & BIT.steps) &&
        !members.some(
          (member) => (isHeaded(member.part) && member.part.number) || TRAITS.onlyNamesActions?.(member),
        )
      );
    },
    several: -3,
  },
  /** The action items of meeting minutes or a postmortem are probably findings. */
  actions: {
    applies: (facts, root) =>
      areMinutes(root) &&
      [facts, facts.parent, facts.parent?.parent].some(
        (outer) => outer && outer !== root && TRAITS.onlyNamesActions?.(outer),
      ) &&
      (facts.children.length > 0 || facts.part.kind === 'item' || facts.part.kind === 'row'),
    holds: 2,
  },
  /** A subsection is probably a finding if its parent's heading ends in a word such as "issues". */
  underFindings: {
    applies: ({ part, parent, title, members }) =>
      part.kind === 'heading' &&
      !isNamed(title) &&
      members.length > 0 &&
      parent?.parent !== undefined &&
      Boolean(TRAITS.namesFindings?.(parent)) &&
      isNameFor(BIT.findings, parent.title.terms.at(-1) ?? ''),
    holds: 2,
  },
  /** A section that is called just "Findings" or "Critical issues" probably contains findings. */
  namedFindings: {
    applies: ({ parent, part, title, members }) =>
      parent !== undefined &&
      part.kind === 'heading' &&
      members.length > 1 &&
      (title.hints & BIT.findings) !== 0 &&
      isNameFor(BIT.findings | BIT.severity, title.words),
    holds: 1,
  },
};
