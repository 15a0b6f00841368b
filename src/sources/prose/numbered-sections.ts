/**
 * Tells numbered sections from numbered lists. Plain text has no headings, so a line such as "1. Title" may start a
 * section. That section may contain numbered steps of its own.
 */
import { isBlank, isRule, type Lines } from './lines.ts';
import type { Part } from './part.ts';
import { BIT, findHints, isPartName } from './words.ts';

/** Returns the numbered items that are section headings. It returns none for an ordinary numbered list. */
export function numberedSections(lines: Lines, tokens: Part[]): Part[] {
  if (!tokens.some(({ kind, number }) => kind === 'item' && number)) return [];
  const run = outerRun(lines, tokens);
  const [first, last] = [run[0], run.at(-1)];
  if (!first || !last) return [];
  const isUnindentedText = ({ kind, level }: Part): boolean => kind !== 'item' && level <= first.level;
  const inRun = new Set(run);
  const between = tokens.filter(
    (token) => token.from > first.from && token.from < last.from && !inRun.has(token),
  );
  if (
    between.some((token) => token.level <= first.level && !isBlank(lines.all[token.from - 1])) ||
    between.some(isUnindentedText)
  )
    return run;
  const below = tokens[tokens.indexOf(last) + 1];
  const isAlone = run.length === 1 && first === tokens[0];
  return isAlone && below && isUnindentedText(below) ? run : [];
}

/** Returns the first sequence of numbered items, without the numbered steps inside their sections. */
function outerRun(lines: Lines, tokens: Part[]): Part[] {
  const margin = tokens.reduce(
    (least, { kind, level }) => (kind === 'item' ? Math.min(least, level) : least),
    99,
  );
  const isLoose = ({ from }: Part): boolean => isBlank(lines.all[from - 1]);
  const styleOf = ({ number = '' }: Part): string => number.replace(/\d+/, '');
  const items = tokens.flatMap((token, at) =>
    token.kind === 'item' && token.number && token.level <= margin + 1
      ? { token, value: Number(/\d+/.exec(token.number)), before: tokens[at - 1] }
      : [],
  );
  const firstSignpost = tokens.find(({ kind }) => kind === 'signpost')?.from ?? Number.POSITIVE_INFINITY;
  const allOnes = items.every(({ value }) => value === 1);
  const run: Part[] = [];
  let count = 0;
  let step: { token: Part; value: number } | undefined;
  for (const [at, { token, value, before }] of items.entries()) {
    const [first] = run;
    const isIntroduced =
      before !== undefined && before.kind !== 'item' && isPartName(before.name ?? before.words);
    let isStep: boolean;
    if (!first) isStep = isIntroduced || step !== undefined || token.from > firstSignpost;
    else if (styleOf(token) !== styleOf(first)) isStep = true;
    else if (isRule(lines.all[token.from - 2] ?? '') || (allOnes && !isIntroduced)) isStep = false;
    // If the numbering restarts under a label such as "Minor:", another list has begun.
    else if (
      value === 1 &&
      before &&
      !isIntroduced &&
      findHints(before.words.slice(0, 80)) & (BIT.severity | BIT.findings | BIT.advice) &&
      before.kind !== 'item' &&
      before.kind !== 'paragraph'
    )
      break;
    else if (value === 1) isStep = true;
    else if (value !== (step?.value ?? -1) + 1) isStep = false;
    else if (value !== count + 1 || !isLoose(token)) isStep = true;
    // This line's number fits both the next section and the next step. The line counts as a step only if two things
    // hold. First, the previous step also has a blank line above it. Second, either the previous step is number 1, or
    // this line's number appears again later.
    else isStep = step !== undefined && isLoose(step.token) && (step.value === 1 || comesAgain(items, at));

    step = isStep ? { token, value } : undefined;
    if (!isStep) [count] = [value, run.push(token)];
  }
  return run;
}

function comesAgain(items: { value: number }[], at: number): boolean {
  const value = items[at]?.value ?? 0;
  let length = 1;
  while (length < 50 && items[at + length]?.value === value + length) length++;
  return items[at + length]?.value === value;
}
