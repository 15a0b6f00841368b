import { firstFilled, isBlank, type Lines } from './lines.ts';
import type { Mark } from './marks.ts';
import type { Block, Span } from './span.ts';
import { endOfItem, splitTables } from './split-list.ts';
import { namesMeeting } from './vocabulary.ts';

const ACTION_ITEMS = /^\W{0,6}action items?\W{0,6}$/i;
const ACTION_FIELD = /^(?:action(?: items?| points?)?|ai|todo|follow[- ]up|next steps?|aufgabe)$/i;

/** The action items and open tasks of minutes. Any other document gives none. */
export function splitMinutes(lines: Lines, document: Block): Span[] {
  if (!areMinutes(lines, document)) return [];
  const spans: Span[] = [];
  let above: string[] = [];
  let opener: Mark | undefined;
  document.marks.forEach((mark, index) => {
    if (mark.line < (spans.at(-1)?.to ?? 0)) return;
    const opens = mark.role === 'action' || mark.role === 'todo';
    if (mark.kind === 'heading') above = [mark.words];
    if (mark.kind === 'heading' || mark.kind === 'label' || mark.kind === 'bold') {
      // A name under "Action items" says whose they are.
      const staysOpen =
        opener?.kind === 'heading' && !mark.role && (mark.kind !== 'heading' || mark.level > opener.level);
      opener = opens ? mark : staysOpen ? opener : undefined;
      return;
    }
    if (mark.kind === 'table') {
      for (const row of opener ? splitTables(lines, { ...document, marks: [mark], above }, true) : [])
        spans.push(row);
      return;
    }
    if (
      opener?.kind === 'label' &&
      mark.kind !== 'rule' &&
      firstFilled(lines, Math.max(opener.next, spans.at(-1)?.to ?? 0), mark.next) < mark.line
    )
      opener = undefined;

    const isAction = ACTION_FIELD.test(mark.name ?? '');
    if (opener?.kind === 'item' && mark.level <= opener.level) opener = undefined;
    if (mark.kind === 'item' && ACTION_ITEMS.test(mark.words)) {
      opener = mark;
      return;
    }
    if (!isAction && !(mark.kind === 'item' && (opener || mark.task))) return;
    const words =
      isAction && mark.kind === 'item' ? mark.words.replace(/^[^:：]*[:：][*_]*\s*/, '') : mark.words;
    if (!/^\W*(?:none|n\/a)\W*$/i.test(words))
      spans.push({
        from: mark.line,
        to: endOfItem(lines, document, index),
        mark: { ...mark, kind: 'item', words },
        above,
      });
  });
  return spans;
}

function areMinutes(lines: Lines, { marks, from }: Block): boolean {
  const title = lines.all.slice(from, from + 10).find((line) => !isBlank(line)) ?? '';
  if (marks.some((mark) => mark.role === 'attendance')) return true;
  const holdsFindings = marks.some(
    (mark) =>
      mark.kind === 'signpost' || (mark.kind !== 'item' && (mark.role === 'part' || mark.role === 'group')),
  );
  return (
    !holdsFindings &&
    (namesMeeting(title.slice(0, 200)) || marks.some((mark) => ACTION_ITEMS.test(mark.name ?? mark.words)))
  );
}
