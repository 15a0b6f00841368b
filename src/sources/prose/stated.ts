import type { ReadFinding } from '../reading.ts';
import { BIT, findSeverity, isNameFor, isSeverity, splitWords } from './words.ts';

const TYPE =
  /^(?:bug|feature(?: request)?|enhancement|task|chore|docs|documentation|question|refactor|security|performance)$/;
const NAME = '(type|kind|severity|priority|prio|labels|tags|schweregrad|priorität|priorité|prioridad)';
const FIELD = new RegExp(
  `(?:^[\\s>•+-]*|[|·,;(—] ?|\\. )${NAME}\\s*[:：|]\\s*([^|·]+?)(?=$|[|·]|[,;.] ${NAME}:)`,
  'giu',
);
const LABEL = new RegExp(`^[#\\s]*${NAME}:?\\s*$`, 'iu');
const GROUP = BIT.severity | BIT.findings | BIT.advice | BIT.part;

const plainName = (text: string): string => splitWords(text).join(' ');

/**
 * Finds the type, priority and labels that a finding states. It looks in the finding's fields, then in its title, and
 * then in the headings above it.
 */
export function findStatedLabels(
  title: string,
  body: string[],
  above: string[],
): Pick<ReadFinding, 'type' | 'priority' | 'labels'> {
  const fields = new Map<string, string>();
  let pending: string | undefined;
  for (const raw of [title, ...body]) {
    if (raw.length > 300 || (!pending && !/type|kind|sever|prio|labels|tags|schwere/i.test(raw))) continue;
    const line = raw.replace(/[*`]|__/g, '').trim();
    if (!line) continue;
    const pairs = pending ? [[pending, line]] : [...line.matchAll(FIELD)].map((match) => match.slice(1));
    for (const [name = '', value = ''] of pairs)
      if (!fields.has(name.toLowerCase())) fields.set(name.toLowerCase(), value);
    pending = LABEL.exec(line)?.[1];
  }

  const isBare = fields.size === 0 && !/[[(:–—]| - |^P\d/.test(title.slice(0, 300));
  if (isBare && above.every((heading) => !findSeverity(heading))) return { labels: [] };

  const head = title.slice(0, 300).replace(/[*`]/g, '');
  const tags = [
    ...head.matchAll(/[[(]([^[\]()]{2,30})[\])]|^\W*([\w ]{2,16})(?::| [-–—] )|\s[-–—] (\w+)$|^(P\d)\b/g),
  ]
    .flatMap((match) => match.slice(1).join('').split(/[,/]/))
    .map((tag) => plainName(tag).replace(/ (?:priority|severity)$/, ''));
  const ranks = [...fields]
    .filter(([name]) => /^(?:prio|sev|schw)/.test(name))
    .sort(([a], [b]) => a.localeCompare(b));
  const priority = [
    ...ranks.map(([, value]) => value),
    ...tags.filter(isSeverity),
    ...above.filter((heading) =>
      isNameFor(
        GROUP,
        heading.replace(/\d+\)|\b(?:must|should|nice to have|security|code|before \w+)\b/gi, ''),
      ),
    ),
  ]
    .map(findSeverity)
    .find(Boolean);
  const typeField = plainName(
    (fields.get('type') ?? fields.get('kind') ?? '').split(/[(,.]| [-–—] /)[0] ?? '',
  );
  const type = /^\p{L}{2,20}(?:[ -]\p{L}{2,20})?$/u.test(typeField)
    ? typeField
    : tags.find((tag) => TYPE.test(tag));
  const labels = (fields.get('labels') ?? fields.get('tags') ?? '')
    .split(/[,;]/)
    .map((label) => label.trim());
  return {
    ...(type && { type }),
    ...(priority && { priority }),
    labels: labels.filter((label) => label && label.length <= 50),
  };
}
