import { firstFilled, indentOf, isBlank, type Lines, trimmed } from './lines.ts';
import type { Mark } from './marks.ts';
import type { Block } from './span.ts';
import { isSteps } from './vocabulary.ts';

/** Numbered lines that each head a section of unindented text. A plain numbered list gives none. */
export function numberedSections(lines: Lines, block: Block): Mark[] {
  const starts = outerNumbers(lines, block);
  const last = starts.at(-1);
  if (!last) return [];

  const bodyLines = (mark: Mark, to: number): string[] => {
    const [from, end] = trimmed(lines, mark.next, to);
    return lines.all.slice(from, end).filter((line) => !isBlank(line));
  };
  const bodies = starts
    .slice(0, -1)
    .flatMap((mark, index) => bodyLines(mark, starts[index + 1]?.line ?? block.to));
  if (bodies.some((line) => indentOf(line) <= last.level)) return starts;

  const after = block.marks.filter((mark) => mark.line > last.line && mark.kind !== 'item');
  const isTight = starts.length > 1 && !isBlank(lines.all[last.line - 1]);
  const endsSteps =
    starts.length > 1 && after.some((mark) => mark.role === 'part' && isSteps(mark.name ?? mark.words));
  if (bodies.length > 0 || isTight || endsSteps) return [];
  const [below] = bodyLines(last, block.to);
  const hasBody = below !== undefined && indentOf(below) <= last.level;
  return hasBody && (starts.length <= 2 || after.some((mark) => mark.role === 'part')) ? starts : [];
}

/** The outer run of numbers, without the numbered steps inside its sections. */
function outerNumbers(lines: Lines, { marks }: Block): Mark[] {
  const margin = marks.reduce(
    (least, mark) => (mark.kind === 'item' ? Math.min(least, mark.level) : least),
    4,
  );
  const items: { mark: Mark; value: number; before: Mark | undefined; label: Mark | undefined }[] = [];
  let label: Mark | undefined;
  marks.forEach((mark, index) => {
    if (mark.kind === 'label' || mark.kind === 'rule') label = mark;
    if (mark.kind !== 'item' || !mark.number || mark.level > margin + 1) return;
    items.push({ mark, value: Number(/\d+/.exec(mark.number)), before: marks[index - 1], label });
  });

  const isLoose = (mark: Mark): boolean => isBlank(lines.all[mark.line - 1]);
  const style = (mark: Mark): string => mark.number?.replace(/\d+/, '') ?? '';
  const allOnes = items.every(({ value }) => value === 1);
  const outer: Mark[] = [];
  let outerValue = 0;
  let step: { mark: Mark; value: number } | undefined;
  items.forEach(({ mark, value, before, label }, index) => {
    const [first] = outer;
    const afterRule = before?.kind === 'rule' && firstFilled(lines, before.next, mark.line + 1) === mark.line;
    let isStep: boolean;
    if (!first) isStep = label?.role === 'part';
    else if (style(mark) !== style(first)) isStep = true;
    else if (afterRule || allOnes) isStep = false;
    else if (value === 1)
      isStep = !(
        step &&
        step.value > 1 &&
        isLoose(mark) &&
        before === step.mark &&
        hasProse(lines, mark, items[index + 1]?.mark)
      );
    else if (value !== (step?.value ?? -1) + 1) isStep = false;
    else if (value !== outerValue + 1 || !isLoose(mark)) isStep = true;
    // It would continue both runs. The steps go on if they are spaced alike and this number comes again.
    else isStep = step !== undefined && isLoose(step.mark) && (step.value === 1 || comesAgain(items, index));

    if (isStep) step = { mark, value };
    else {
      outer.push(mark);
      outerValue = value;
      step = undefined;
    }
  });
  // "1. Problem", "2. Steps": the numbered parts of one report.
  return outer.filter((mark) => isSteps(mark.words.slice(0, 80))).length > 1 ? [] : outer;
}

function hasProse(lines: Lines, mark: Mark, next: Mark | undefined): boolean {
  const [from, to] = trimmed(lines, mark.next, next?.line ?? mark.next);
  return from < to;
}

function comesAgain(items: { value: number }[], index: number): boolean {
  const value = items[index]?.value ?? 0;
  let run = 1;
  while (run < 50 && items[index + run]?.value === value + run) run++;
  return items[index + run]?.value === value;
}
