/**
 * Asks an agent which sections or items of a document are findings, when oncely is unsure. The agent answers only with
 * line numbers, so it cannot change the text.
 */
import { shorten } from '../../contracts/text.ts';
import type { Consultant } from '../reading.ts';
import type { Outline } from './corrections.ts';
import { isBlank } from './lines.ts';
import { isContainer, listAncestors, listParts, type Part } from './part.ts';
import type { Pins } from './verdicts.ts';

const MAX_CHARACTERS = 300_000;

/**
 * Asks the agent, and returns a map that says which sections or items are findings. Everything else is marked as
 * context, which is not filed. Returns undefined if the answer cannot be used. Messages for the user go to the
 * callback `note`.
 */
export async function consult(
  { lines, root }: Outline,
  consultant: Consultant,
  note: (sentence: string) => void,
): Promise<Pins | undefined> {
  // The number 0 means the whole document. If several parts start on one line, its number means the largest of them.
  const choices = new Map([[0, root]]);
  for (const part of listParts(root).slice(1))
    if (!isContainer(part) && !choices.has(part.from + 1)) choices.set(part.from + 1, part);
  const listing = lines.all
    .flatMap((line, at) =>
      isBlank(line) ? [] : `${choices.has(at + 1) ? `[${at + 1}]` : ''}\t${shorten(line, 1000)}`,
    )
    .join('\n');
  const { name } = consultant;
  if (listing.length > MAX_CHARACTERS) return void note(`It is too long for the reader ${name}.`);

  const answer = await consultant.ask(listing);
  if (typeof answer === 'string') return void note(answer);
  const chosen = new Set(answer.map((number) => choices.get(Number(number ?? Number.NaN))));
  const fault = chosen.has(undefined)
    ? 'names a part that the source does not have'
    : [...chosen].some((part) => listAncestors(part as Part).some((above) => chosen.has(above))) &&
      'names a part within another';
  if (fault) return void note(`The answer of the reader ${name} ${fault}, and is not used.`);
  note(`The reader ${name} chose the findings.`);
  return new Map([[root, 'context'], ...[...chosen].map((part) => [part as Part, 'finding'] as const)]);
}
