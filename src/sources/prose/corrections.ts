/**
 * Applies a person's corrections to how a document was split, such as `--split` and `--take`. A part is a piece of the
 * document, such as a section or a list item. Its verdict says whether it is one finding, a group of findings, or
 * context that is not filed. A correction pins a verdict, which means that it overrides oncely's own choice. This file
 * also gives parts stable names, under which corrections are saved.
 */
import { digest } from '../../contracts/digest.ts';
import { badInput } from '../../contracts/errors.ts';
import type { Corrections } from '../../contracts/issue-run.ts';
import type { Remembered } from '../reading.ts';
import { DOUBTFUL, findCloseCalls, overturned } from './close-calls.ts';
import { type Lines, lineRange, trimmed } from './lines.ts';
import { isContainer, listParts, type Part } from './part.ts';
import {
  decideVerdicts,
  type Judge,
  likeliestIfTaken,
  listFindings,
  type Pins,
  pinsFor,
} from './verdicts.ts';
import { splitWords } from './words.ts';

export interface Outline {
  /** The source's name, for messages. */
  name: string;
  lines: Lines;
  root: Part;
  judge: Judge;
}

const READINGS = 10;

/**
 * Adds the corrections to `pins`, which holds the verdicts that a person chose. `base` holds the verdicts that
 * `--one`, `--level` or an agent chose.
 */
export function correct(outline: Outline, pins: Pins, base: Pins, { reading, ...ranges }: Corrections): void {
  const { name, root, judge } = outline;
  const pin = (more: Pins): void => {
    for (const part of more.keys()) for (const inner of listParts(part)) pins.delete(inner);
    for (const [part, verdict] of more) pins.set(part, verdict);
  };
  if (reading !== undefined) pin(pinsOfReading(outline, reading));
  for (const range of ranges.join ?? []) {
    const [part, other] = findNamedParts(outline, range, true);
    if (!part || other || isContainer(part))
      throw badInput(
        `${name} has no one section at ${range} to take as one finding. To join several findings, merge them in the review.`,
      );
    pin(new Map([[part, 'finding']]));
  }
  for (const range of ranges.split ?? []) {
    for (const part of findNamedParts(outline, range, true)) {
      const more = pinsFor(part, 'group', judge, 2);
      if (listFindings(decideVerdicts(part, judge, more)).length === 0)
        throw badInput(`${name} has no headings, items or paragraphs within ${range} to split it at.`);
      pin(more);
    }
  }
  for (const range of ranges.take ?? []) {
    const parts = findNamedParts(outline, range, false);
    // Finished tasks in the range are skipped, unless the range contains nothing but that one task.
    for (const part of parts.filter((part) => parts.length === 1 || !judge.isFinished(part)))
      pin(pinsFor(part, isContainer(part) ? 'group' : likeliestIfTaken(judge.oddsOf(part)), judge));
  }
  for (const range of ranges.leaveOut ?? []) {
    const verdicts = decideVerdicts(root, judge, new Map([...base, ...pins]));
    for (const part of findNamedParts(outline, range, true)) {
      let around = part.parent;
      while (around && !verdicts.has(around)) around = around.parent;
      if (around && verdicts.get(around) === 'finding')
        throw badInput(
          `In ${name}, ${range} is inside a finding. Split that first, with --split ${lineRange(outline.lines, around.from, around.to)}.`,
        );
      pin(new Map([[part, 'context']]));
    }
  }
}

/**
 * Returns the verdicts to pin for `--reading N`. Reading 1 is the most likely way to split the document. Each further
 * reading reverses one uncertain decision of reading 1.
 */
function pinsOfReading({ name, root, judge }: Outline, number: number): Pins {
  const best = decideVerdicts(root, judge, new Map());
  const readings = new Map<string, Pins>();
  const calls = [DOUBTFUL, 0.001].flatMap((least) =>
    findCloseCalls(best, judge, new Map(), least).slice(0, READINGS),
  );
  for (const pins of [new Map(), ...calls.map((call) => overturned(call, judge))]) {
    const key = listFindings(decideVerdicts(root, judge, pins))
      .map(({ from, to }) => `${from}-${to}`)
      .join();
    if (!readings.has(key) && readings.size < READINGS) readings.set(key, pins);
    if (readings.size === number) return pins;
  }
  throw badInput(`${name} has no reading ${number}: they go from 1 to ${readings.size}.`);
}

/**
 * Finds the parts that a correction refers to. A single number, such as `12`, means the part that starts on that line,
 * or else the smallest part that contains the line. A range, such as `12-20`, means the largest parts inside the
 * range.
 */
function findNamedParts({ name, lines, root }: Outline, range: string, mayBeWhole: boolean): Part[] {
  const [, first, last] = /^\s*(?:lines? )?(\d+)(?:\s*[-–]\s*(\d+))?\s*$/.exec(range) ?? [];
  if (!first) throw badInput(`"${range}" is not a line number. Give a line or a range, such as 12 or 12-20.`);
  const [from, to] = [Number(first) - 1, Number(last)];
  const within = (part: Part): Part[] => {
    if (part.to <= from || part.from >= to) return [];
    // A list with one item covers the same lines as that item, and the range then means the item.
    const isWithin =
      part.from >= from &&
      trimmed(lines, part.from, part.to)[1] <= to &&
      !(part.kind === 'list' && part.children.length === 1);
    return isWithin && (mayBeWhole || part !== root || part.children.length === 0)
      ? [part]
      : part.children.flatMap(within);
  };
  const around = listParts(root).filter((part) => !isContainer(part) && part.from <= from && from < part.to);
  const starting = around.filter((part) => part.from === from);
  const parts = last ? within(root) : [starting.find((part) => part !== root) ?? around.at(-1) ?? []].flat();
  if (parts.length > 0) return parts;
  throw badInput(
    `${name} has no whole heading, item, row or paragraph at ${range}. The preview gives the lines of each.`,
  );
}

/**
 * Names each part by a hash of its opening words and those of its ancestors. The name survives renumbering, and edits
 * to other text. The root's hash also includes the start of the document. That tells apart different documents that
 * were saved under the same file name.
 */
export function nameAllParts(root: Part): Map<Part, string> {
  const nameOf = ({ name = '', words }: Part): string =>
    splitWords(`${name} ${words.slice(0, 200)}`.replace(/\(\d+\)/, '')).join(' ');
  const anchors = new Map([[root, digest(...listParts(root).slice(0, 4).map(nameOf))]]);
  const visit = (part: Part, path: string): void => {
    const uses = new Map<string, number>();
    for (const child of part.children) {
      const name = nameOf(child);
      uses.set(name, (uses.get(name) ?? 0) + 1);
      anchors.set(child, digest(path, name, uses.get(name)));
      visit(child, anchors.get(child) ?? '');
    }
  };
  visit(root, '');
  return anchors;
}

/** Returns a name for a part that changes whenever its text changes. */
export function digestPartText(lines: Lines, part: Part): string {
  return digest(part.kind, lines.all.slice(...trimmed(lines, part.from, part.to)));
}

export function restorePins({ root }: Outline, remembered: Remembered | undefined): Pins {
  const pins: Pins = new Map();
  if (!remembered || Object.keys(remembered.pins).length === 0) return pins;
  for (const [part, anchor] of nameAllParts(root)) {
    const verdict = remembered.pins[anchor];
    if (verdict && (verdict !== 'group' || part.children.length > 0)) pins.set(part, verdict);
  }
  return pins;
}
