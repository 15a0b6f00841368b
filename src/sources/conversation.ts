import { emptySource } from './decode.ts';
import type { Contents, Source } from './reading.ts';
import { fallbackTitle, makeTitle } from './title.ts';

export interface Utterance {
  time: string;
  speaker?: string | undefined;
  text: string;
}

/** Turns a transcript or a chat into one finding that shows its speakers and times. */
export function conversation(source: Source, utterances: Utterance[], mentions: string[] = []): Contents {
  const [first] = utterances;
  if (!first) throw emptySource(source);
  const text = utterances
    .map(({ time, speaker, text }) => `[${time}] ${speaker ? `${speaker}: ` : ''}${text}`)
    .join('\n\n');
  const opening = utterances
    .slice(0, 50)
    .map(({ text }) => makeTitle(text.split('\n', 1)[0] ?? ''))
    .find(Boolean);
  const place = `${first.time} to ${utterances.at(-1)?.time}`;
  const title = opening ?? fallbackTitle(source);
  return {
    findings: [{ title, text, words: text, labels: [], place, mentions, embedded: [] }],
    leftovers: [],
    doubts: [],
    notes: ['A conversation has no structure that sets findings apart, so it is one finding.'],
  };
}
