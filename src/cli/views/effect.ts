import type { OwnEffect } from '../../contracts/effect.ts';
import { factTable, paragraphs } from '../layout.ts';

export function effectView({ id, state, progress, summary, key, receiver, error }: OwnEffect): string {
  const facts = factTable(Object.entries({ key, receiver }));
  return paragraphs(`${id} is ${state} (${progress}): ${summary}\n${facts}`, error?.message);
}
