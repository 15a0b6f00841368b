/** Reads a Trello board, as "Export as JSON" saves it. Each card is a finding. */

import { append } from '../contracts/collections.ts';
import { findingOfObject, namesClosedState } from './fields.ts';
import { readJson } from './json.ts';
import type { Contents, ReadOptions, Source } from './reading.ts';
import { Records } from './records.ts';

interface Card {
  id?: string;
  name?: string;
  desc?: string;
  idList?: string;
  /** True if the card is archived. */
  closed?: boolean;
  dueComplete?: boolean;
  due?: string | null;
  isTemplate?: boolean;
  shortUrl?: string;
  labels?: { name?: string }[];
  attachments?: { url?: string }[];
}

interface Board {
  cards?: Card[];
  lists?: { id?: string; name?: string; closed?: boolean }[];
  checklists?: {
    idCard?: string;
    name?: string;
    checkItems?: { name?: string; state?: string; pos?: number }[];
  }[];
  /** The board's activity, including comments, newest first. */
  actions?: { type?: string; data?: { text?: string; card?: { id?: string } } }[];
}

export function read(source: Source, options: ReadOptions): Contents {
  const board = readJson(source, options) as Board;
  if (!Array.isArray(board.cards)) throw new Error('it has no list of "cards"');
  const lists = new Map(board.lists?.map((list) => [list.id, list]));
  const extras = extrasByCard(board);
  const records = new Records(source);
  for (const [at, card] of board.cards.entries()) {
    const place = `card ${at + 1}`;
    if (card.isTemplate) {
      records.leave(`${place}, a template`, card.name ?? '');
      continue;
    }
    const list = lists.get(card.idList);
    const record = {
      id: card.id,
      title: card.name,
      text: [card.desc, ...(extras.get(card.id) ?? [])].filter(Boolean).join('\n\n'),
      labels: card.labels,
      attachments: card.attachments?.flatMap(({ url }) => (url?.includes('://') ? url : [])),
      closed: Boolean(card.closed || card.dueComplete || list?.closed || namesClosedState(list?.name ?? '')),
      Due: card.due?.slice(0, 10),
      Card: card.shortUrl,
    };
    const finding = findingOfObject(record, place);
    if (finding) records.add({ ...finding, heading: list?.name });
    else records.reject(place, card.desc ?? '', 'has no name');
  }
  return records.finish(options);
}

/** Returns each card's checklists and comments, as Markdown. */
function extrasByCard({ checklists = [], actions = [] }: Board): Map<string | undefined, string[]> {
  const extras = new Map<string | undefined, string[]>();

  for (const { idCard, name = 'Checklist', checkItems = [] } of checklists) {
    const tasks = checkItems
      .toSorted((a, b) => (a.pos ?? 0) - (b.pos ?? 0))
      .map((item) => `- [${item.state === 'complete' ? 'x' : ' '}] ${item.name}`);
    append(extras, idCard, `**${name}**\n\n${tasks.join('\n')}`);
  }
  for (const { type, data } of actions.toReversed())
    if (type === 'commentCard' && data?.text) append(extras, data.card?.id, `**Comment:** ${data.text}`);
  return extras;
}
