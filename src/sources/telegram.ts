import { plural } from '../contracts/text.ts';
import { conversation } from './conversation.ts';
import { readJson } from './json.ts';
import type { Contents, ReadOptions, Source } from './reading.ts';

interface Message {
  type?: string;
  date?: string;
  from?: string | null;
  text?: string | (string | { text: string; href?: string })[];
  photo?: string;
  file?: string;
  mime_type?: string;
  media_type?: string;
}

export function read(source: Source, options: ReadOptions): Contents {
  const { messages } = readJson(source, options) as { messages?: Message[] };
  if (!Array.isArray(messages)) throw new Error('it is not the export of a single chat');
  const said = messages.filter(({ type }) => type !== 'service');
  const mentions: string[] = [];
  const utterances = said.map(({ date, from, text = '', photo, file, mime_type, media_type }) => {
    const words = [text]
      .flat()
      .map((part) =>
        typeof part === 'string' ? part : part.href ? `[${part.text}](${part.href})` : part.text,
      );
    const path = photo ?? file;
    // If a file was not exported, Telegram puts a sentence in brackets in place of its path.
    const isExported = path !== undefined && !/^[(/~]|(?:^|\/)\.\.\/|^[a-z]+:/i.test(path);
    const isShown =
      isExported && (photo || (/^(?:image|video)\//.test(mime_type ?? '') && media_type !== 'sticker'));
    if (isShown) mentions.push(path);
    const media = path && `[${isShown || photo ? 'Image' : 'File'}: ${path}]`;
    return {
      time: date?.replace('T', ' ') ?? '',
      speaker: from ?? undefined,
      text: [words.join(''), media].filter(Boolean).join('\n'),
    };
  });

  const spoken = utterances.filter(({ text }) => text);
  const contents = conversation(source, spoken, [...new Set(mentions)]);
  const silent = messages.length - spoken.length;
  if (silent > 0)
    contents.notes.push(
      `Left out ${plural(silent, 'message')} without words or pictures, such as notices of joining.`,
    );
  return contents;
}
