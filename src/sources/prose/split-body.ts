import { firstFilled, isBlank, type Lines, trimmed } from './lines.ts';
import type { Mark } from './marks.ts';
import type { Block, Span } from './span.ts';
import { splitList, splitTables } from './split-list.ts';
import { numberedSections } from './split-numbered.ts';
import { plainName, severityIn } from './vocabulary.ts';

const OPENS_FINDING = /^(?:title|bug|todo|fixme|finding|feature(?: request)?|task|idea)$/i;

/** Findings in text without headings. `announced` is true where the heading above says that it holds some. */
export function splitBody(lines: Lines, block: Block, announced: boolean): Span[] {
  const labels = groupLabels(block);
  if (labels.length === 0) return splitUngrouped(lines, block, announced);
  const [before, ...groups] = cutAt(block, labels);
  const spans = groups.flatMap((group, index) => {
    const label = labels[index] as Mark;
    const body = {
      ...group,
      from: label.next,
      marks: group.marks.slice(1),
      above: [...block.above, label.words],
    };
    return splitUngrouped(lines, body, true);
  });
  return spans.length > 0
    ? [...splitUngrouped(lines, before, announced), ...spans]
    : splitUngrouped(lines, block, announced);
}

/** Lines such as "Critical:" that stand in for headings. Inside a finding, only a severity does. */
function groupLabels({ marks }: Block): Mark[] {
  const labels: Mark[] = [];
  let inFinding = false;
  let inReport = false;
  marks.forEach((mark, index) => {
    const previous = marks[index - 1];
    const isValue =
      previous?.kind === 'label' &&
      /^(?:severity|priority|risk|impact|confidence)$/.test(plainName(previous.words));
    if (
      mark.kind === 'label' &&
      mark.level < 2 &&
      (mark.role === 'group' || mark.role === 'todo') &&
      !isValue
    ) {
      const opens =
        !inReport && (!inFinding || (labels.length > 0 && mark.role === 'group') || severityIn(mark.words));
      if (opens) labels.push(mark);
    }
    if (mark.role === 'part' && mark.kind === 'label' && !inFinding && labels.length === 0) inReport = true;
    if (mark.number || mark.kind === 'bold') inFinding = true;
    if (/^\W*findings\W*$/i.test(mark.words) && inReport) {
      inReport = false;
      labels.push(mark);
    }
  });
  return labels;
}

function splitUngrouped(lines: Lines, block: Block, announced: boolean): Span[] {
  const candidates = [
    signposts(block, announced),
    numberedSections(lines, block),
    boldTitles(lines, block, announced),
  ];
  // The outer structure is the one that begins first, but a bold line above numbered findings is their title.
  const [signposted = [], numbered = [], bold = []] = candidates;
  const counted =
    (signposted[0]?.line ?? Number.POSITIVE_INFINITY) < (numbered[0]?.line ?? Number.POSITIVE_INFINITY)
      ? signposted
      : numbered;
  const outer = counted.length > 0 ? counted : bold;
  const titled = block.marks.filter((mark) => mark.kind === 'field' && OPENS_FINDING.test(mark.name ?? ''));
  const starts =
    titled.length > 1 && (titled[0]?.line ?? 0) < (outer[0]?.line ?? Number.POSITIVE_INFINITY)
      ? titled
      : outer;
  if (starts.length > 0) return sections(block, starts);

  const listed = [...splitTables(lines, block, announced), ...splitList(lines, block, announced)];
  const separated = betweenRules(lines, block);
  return separated.length > 0 ? separated : listed.sort((a, b) => a.from - b.from);
}

function signposts({ marks }: Block, announced: boolean): Mark[] {
  const found = marks.filter((mark) => mark.kind === 'signpost');
  const [first] = found;
  if (
    !first ||
    marks.findLast((mark) => mark.line < first.line && (mark.kind === 'label' || mark.kind === 'rule'))
      ?.role === 'part'
  )
    return [];
  // Numbers of another style are steps inside a finding.
  const isWorded = (mark: Mark): boolean => /\p{L}/u.test(mark.number ?? '');
  const alike = found.filter((mark) => isWorded(mark) === isWorded(first));
  return alike.length > 1 || announced || first === marks[0] ? alike : [];
}

function boldTitles(lines: Lines, { marks, from, to }: Block, announced: boolean): Mark[] {
  const titles = marks.filter((mark, index) => {
    if (mark.kind !== 'bold' || mark.level >= 2) return false;
    const after = marks[index + 1];
    const isEmpty = firstFilled(lines, mark.next, to) === (after?.kind === 'bold' ? after.line : to);
    return !isEmpty && (mark.line === from || isBlank(lines.all[mark.line - 1]));
  });
  const parts = marks.filter((mark) => mark.role === 'part' && mark.kind === 'label');
  const [first, second] = titles;
  if (!first || (parts[0] && parts[0].line < first.line)) return [];
  if (!second) return announced && first === marks[0] && marks[1]?.kind !== 'item' ? titles : [];
  // Parts that never repeat belong to one report, whose other sections have names of their own.
  const names = new Set(parts.map((mark) => plainName(mark.words)));
  return names.size > 1 && names.size === parts.length && !announced ? [] : titles;
}

/** Blocks between `---` lines, where each begins with a title of its own. */
function betweenRules(lines: Lines, block: Block): Span[] {
  const rules = block.marks.filter((mark) => mark.kind === 'rule');
  if (rules.length === 0) return [];
  const spans: Span[] = [];
  for (const piece of cutAt(block, rules)) {
    const [from, to] = trimmed(lines, piece.from, piece.to);
    if (from === to) continue;
    const opener = piece.marks.find((mark) => mark.line === from);
    if (opener && opener.kind !== 'bold' && (opener.kind !== 'field' || opener.role)) return [];
    spans.push({ from, to, above: block.above });
  }
  const isShort = ({ from, to }: Span): boolean => to - from === 1;
  if (spans.length < 2 || (spans.length === 2 && spans.some(isShort))) return [];
  return spans[0] && isShort(spans[0]) && !spans.slice(1).some(isShort) ? spans.slice(1) : spans;
}

function sections(block: Block, starts: Mark[]): Span[] {
  const pieces = cutAt(block, starts).slice(1);
  const isClosing = (mark: Mark): boolean =>
    (mark.kind === 'label' || mark.kind === 'field') &&
    /^(?:summary|conclusions?|overall.*|verdict|next steps|recommendations|(?:final|closing) \w+|fazit|zusammenfassung)$/.test(
      plainName(mark.name ?? mark.words),
    );
  const inEach = new Set(
    pieces
      .slice(0, -1)
      .flatMap((piece) => piece.marks.filter(isClosing).map((mark) => plainName(mark.name ?? mark.words))),
  );
  return pieces.map((piece, index) => {
    const mark = starts[index] as Mark;
    const closing =
      index === pieces.length - 1
        ? piece.marks.find(
            (at) => at.line > mark.next + 1 && isClosing(at) && !inEach.has(plainName(at.name ?? at.words)),
          )
        : undefined;
    return { from: piece.from, to: closing?.line ?? piece.to, mark, above: block.above };
  });
}

/** The piece before the first cut, then the piece that each cut begins. */
function cutAt(block: Block, cuts: Mark[]): [Block, ...Block[]] {
  let piece: Block = { ...block, marks: [] };
  const pieces: [Block, ...Block[]] = [piece];
  for (const mark of block.marks) {
    if (mark === cuts[pieces.length - 1]) {
      piece.to = mark.line;
      piece = { ...block, from: mark.line, marks: [] };
      pieces.push(piece);
    }
    piece.marks.push(mark);
  }
  return pieces;
}
