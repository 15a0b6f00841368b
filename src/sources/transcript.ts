import { formatTimestamp, parseSync } from 'subtitle';
import { conversation } from './conversation.ts';
import { decode } from './decode.ts';
import type { Contents, ReadOptions, Source } from './reading.ts';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', nbsp: ' ' };

export function read(source: Source, options: ReadOptions): Contents {
  // The library that parses subtitles accepts only numbered blocks of timed text. So comments and style blocks are
  // dropped, and the other blocks are numbered from 1.
  const blocks = decode(source, options)
    .trim()
    .split(/\n\s*\n/);
  const cues: string[] = [];
  const others: string[] = [];
  for (const block of blocks) {
    const timing = block.search(/^ *[\d:.,]{8,13} +--> /m);
    if (timing >= 0) cues.push(`${cues.length + 1}\n${block.slice(timing).trim()}`);
    else if (!/^(?:WEBVTT|STYLE|REGION)/.test(block)) others.push(block);
  }
  if (cues.length === 0 && others.length > 0)
    throw new Error('it has no line of times such as "00:00:01,000 --> 00:00:04,000"');

  const utterances = parseSync(`${cues.join('\n\n')}\n`).flatMap((node) => {
    if (node.type !== 'cue') return [];
    const text = (node.data.text ?? '')
      .replace(/(?<!^)<v[.\s][^<>]*>/g, (tag) => (parseSpeaker(tag) ? `${parseSpeaker(tag)}: ` : ''))
      .replace(/<\/?(?:[biuvc]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>/g, '')
      .replace(/&(amp|lt|gt|nbsp);/g, (_, name: string) => ENTITIES[name] ?? '')
      .trim();
    return text
      ? [{ time: formatTimestamp(node.data.start).slice(0, -4), speaker: parseSpeaker(node.data.text), text }]
      : [];
  });
  return {
    ...conversation(source, utterances),
    leftovers: others.map((text) => ({ place: 'outside the cues', text })),
  };
}

function parseSpeaker(cue: string): string | undefined {
  return /^<v(?:\.[^\s<>]+)?\s([^<>]+)>/
    .exec(cue)?.[1]
    ?.replace(/(?:\s|&nbsp;)+/g, ' ')
    .trim();
}
